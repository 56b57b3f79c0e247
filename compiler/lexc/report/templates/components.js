{# The views that need no report: a page that loads this and style.css finds them in `lexc`. #}
"use strict";
globalThis.lexc = (() => {
const RULE_SYNTAX = {{ rule_syntax | tojson }};
{% for name in ("dom", "folds", "table", "sentence", "tree", "example", "rule_text", "routes") %}

{{ script("components/" ~ name) }}
{% endfor %}

const exported = {
  configure, el, fold, later, list, table, numberColumn, counted, percent, word, prose, frameText, slotChip,
  sentence, cutSentence, tree, trace, example: exampleView, takenBy, ruleText, ruleDiff, route, cause, causes,
  nodes, small, quiet, tag, withCode, number, bar, verbLink, ruleLink, coloured,
};
{% block pages %}{% endblock %}
return exported;
})();
