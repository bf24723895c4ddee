"""Puts a question about a folder to a team: python example.py QUESTION FOLDER"""

import sys

from roundtable import Client

client = Client()  # reads ROUNDTABLE_SERVER and ROUNDTABLE_TOKEN
run = client.ask(sys.argv[1], docs=sys.argv[2])

while run.approvals or run.question:
    if run.approvals:
        call = run.approvals[0]
        allowed = input(f"Run {call.tool} with {call.arguments}? [y/N] ") == "y"
        run = client.approve(call.id) if allowed else client.deny(call.id, "Not now.")
    else:
        run = client.answer(run.id, input(f"{run.question!r} "))

if run.report is None:
    sys.exit(f"There is no report: {run.error}")
print(run.report.markdown)
