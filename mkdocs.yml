site_name: lexc
site_description: A rule-based lexicon compiler
site_dir: build/manual
# The pages then open from disk too.
use_directory_urls: false

theme:
  name: readthedocs
  # It would be fetched from the network, and does not know rule files.
  highlightjs: false
extra_css: [site/manual.css]
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/hooks.py
  __pycache__/

markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Start here:
      - glossary.md
      - Workbench: workbench.md
      - Tutorial: tutorial.md
      - Lexicons: lexicons.md
  - Working with a lexicon:
      - Arguments and adjuncts: arguments.md
      - Dictionary: dictionary.md
      - verdicts.md
      - Packs: packs.md
      - Parsing: parsing.md
      - Reports: reports.md
      - Diffs: diff.md
      - evaluation.md
  - Studying a corpus:
      - study.md
      - metadata.md
      - sketches.md
      - categories.md
  - Languages:
      - Slavic: languages/slavic.md
      - Romance: languages/romance.md
      - Arabic: languages/ar.md
      - Dutch: languages/nl.md
      - Finnish: languages/fi.md
      - Hindi: languages/hi.md
      - Japanese: languages/ja.md
      - Korean: languages/ko.md
      - Latin: languages/la.md
      - Turkish: languages/tr.md
  - Writing rules:
      - Rules: rules.md
      - grammar.md
      - Tools: authoring.md
      - editors.md
      - Errors: errors.md
  - Further studies:
      - constructions.md
      - Bilingual frames: bilingual.md
      - Features: features.md
      - Analogy: analogy.md
  - Reference:
      - Running: running.md
      - results.md
      - formats.md
      - Python: python.md
      - architecture.md
