"""Drives the parts of pgcli that talk to the server: completion, queries and backslash commands."""
import os

from pgcli.completion_refresher import CompletionRefresher
from pgcli.pgcompleter import PGCompleter
from pgcli.pgexecute import PGExecute
from pgspecial.main import PGSpecial
from prompt_toolkit.document import Document

from common import JOIN, SAMPLES, show

executor = PGExecute(*(os.environ["PG" + key] for key in ("DATABASE", "USER", "PASSWORD", "HOST", "PORT")))
special = PGSpecial()
completer = PGCompleter(smart_completion=True, pgspecial=special)
for refresh in CompletionRefresher.refreshers.values():
    refresh(completer, executor)
for text in (
    "SELECT * FROM shop.", "SELECT * FROM customers c WHERE c.", "SELECT * FROM notes JOIN custo",
    "SELECT * FROM shop.items i JOIN shop.orders o ON ", "SELECT 1::crm.mo", "SELECT make_interv",
):
    print(text, sorted(completion.text for completion in completer.get_completions(Document(text), None)))

for command in SAMPLES, JOIN + " ORDER BY 1", r"\dt", r"\dv", r"\di", r"\df", r"\dT", r"\d customers", r"\d+ notes", r"\d+ solvent", r"\d shop.items":
    for _, rows, headers, status, *_ in executor.run(command, special):
        show(f"{command} {headers} {status}", rows)
