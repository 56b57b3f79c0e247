"""A small project, and a workbench that serves it from a thread."""

import http.client
import json
import secrets
import socket
from pathlib import Path
from threading import Thread

from helpers import clause, sentence, write
from lexc import api
from lexc.workbench.calls import Jobs
from lexc.workbench.server import web_server, workbench
from lexc.workbench.workspace import Workspace

MARKUP = "<img><script>alert(1)<script>"
RULES = """import ud/scheme
import ud/grammar/cues
order subject V object oblique

predicate verb { v [upos=VERB] }

slot subject as NP { v -[nsubj]-> arg }

slot object as NP { v -[obj]-> arg }

slot oblique as PP candidate { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
OBJECT = "slot object as NP { v -[obj]-> arg }"
FILE = "mine/frames.rules"
CORPUS = [
    "# genre = tale\n",
    sentence(
        "Eva/PROPN/2/nsubj puts/VERB/0/root/put tea/NOUN/2/obj on/ADP/5/case trays/NOUN/2/obl/tray",
        "tea",
    ),
    sentence(f"{MARKUP}/NOUN/2/nsubj =SUM(1)/VERB/0/root", "markup"),
    sentence("كتب/VERB/0/root الولد/NOUN/1/nsubj رسالة/NOUN/1/obj", "letter"),
    clause("eat", "nsubj", "obj", times=60),
    clause("eat", "nsubj", "obl:in", times=4),
    clause("rely", "nsubj", "obl:on", times=12),
    clause("sleep", "nsubj", "obl:in", times=8),
    clause("sleep", "nsubj", times=9),
]


def project():
    """Write the pack `mine` and a corpus into the current folder, and build `lexicon`."""
    write(FILE, RULES)
    api.build("mine", write("corpus.conllu", *CORPUS), "lexicon", report=False, workers=1)


class Served:
    def __init__(self, lexicon="lexicon", port=0):
        listener = socket.create_server(("127.0.0.1", port))
        self.port, self.token = listener.getsockname()[1], secrets.token_hex(8)
        self.address = f"http://127.0.0.1:{self.port}/?token={self.token}"
        self.workspace, self.jobs = Workspace(Path(), lexicon and Path(lexicon)), Jobs()
        self._server = web_server(workbench(self.workspace, self.jobs, self.token, self.port))
        self._thread = Thread(target=self._server.run, args=([listener],))
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def connection(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, method, path, body=None, **headers):
        """Return the response, with its `content`."""
        connection = self.connection()
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.content = response.read()
        connection.close()
        return response

    def lines(self, name, /, **given):
        body = json.dumps({"lexicon": "lexicon"} | given)
        content = self.request("POST", f"/{self.token}/{name}", body).content
        return list(map(json.loads, content.splitlines()))

    def results(self, name, /, **given):
        lines = self.lines(name, **given)
        assert [line for line in lines if "failure" in line] == []
        return [line["result"] for line in lines]

    def call(self, name, /, **given):
        return self.results(name, **given)[-1]

    def failure(self, name, /, **given):
        return self.lines(name, **given)[-1]["failure"]
