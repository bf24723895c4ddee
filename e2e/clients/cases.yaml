# What every client must do. Each case has a server, a tracker and a folder of its own.
#
# files      Name: content, with %XX for a byte. No content gives a line that names the file. Or one of: empty,
#            incident, pipe, link:TARGET, utf-16:TEXT, docx:TEXT, mib:SIZE:ENDING.
# flags      More flags of `roundtable serve`.
# proxy      counting, lossy, tls or redirect: what stands between the client and the server.
# steps      Calls, on the latest run and its first approval unless they name another.
#   env        Starts a new client, with these variables changed.
#   meanwhile  kill or stop (the server, once the model stalls; it then starts again), answer, or interrupt (the client).
#   want       No error and nothing unread, unless it says so. Texts are parts of the real ones. A watch must give exactly
#              the log. writes is all that the tracker got, and puts the calls of PutDocument since the last count.
#
# Words in a request steer the model: VAGUE asks back, TICKET files one and TICKETS two, STALL stops in the middle of the
# first report, and BROKEN refuses the key.

- name: ask, follow up and watch
  files: {docs/incident.md: incident}
  steps:
    - {do: ask, text: "How long? 多久？", paths: [docs], want: {status: COMPLETED, report: [1 hour and 48 minutes, incident.md]}}
    - {do: watch}
    - {do: watch, after: 3}
    - {do: wait, want: {status: COMPLETED}}
    - {do: ask, text: "And why?", conversation: same, team: test, want: {status: COMPLETED, report: [incident.md], runs: 2}}
    - {do: ask, text: BROKEN, want: {status: FAILED}}

- name: a question, then an approval
  steps:
    - {do: ask, text: VAGUE TICKET, want: {status: WAITING_INPUT, question: "Which outage?"}}
    - {do: answer, text: The checkout one., want: {status: WAITING_APPROVAL, approvals: 1, writes: []}}
    - {do: watch, until: approval_requested}
    - {do: approve, want: {status: COMPLETED, report: [recorded this as change 1], writes: ['{"title":"First"}']}}
    - {do: approve, want: {status: COMPLETED, writes: ['{"title":"First"}']}}
    - {do: deny, want: {error: "failed_precondition: "}}
    - {do: answer, text: Again., want: {error: "failed_precondition: "}}

- name: deny one call and edit another
  files: {docs/incident.md: incident}
  steps:
    - {do: ask, text: TICKETS, paths: [docs], want: {status: WAITING_APPROVAL, approvals: 2}}
    - {do: deny, text: Filed already., want: {status: WAITING_APPROVAL, approvals: 1, writes: []}}
    - {do: approve, arguments: {}, want: {error: "invalid_argument: ", writes: []}}
    - {do: approve, arguments: {title: Zürich}, want: {status: COMPLETED, report: [Filed already], writes: ['{"title":"Zürich"}']}}

- name: drafts, an interrupt and a generated method
  files: {docs/incident.md: incident}
  steps:
    - {do: ask, text: VAGUE STALL, paths: [docs], want: {status: WAITING_INPUT, question: "Which outage?"}}
    - {do: watch, meanwhile: interrupt, want: {error: interrupted}}
    - {do: watch, meanwhile: answer, until: delta}
    - {do: cancel}
    - {do: wait, want: {status: CANCELLED}}

- name: a watch across a kill
  files: {docs/incident.md: incident}
  steps:
    - {do: submit, text: STALL, paths: [docs]}
    - {do: watch, env: {}, meanwhile: kill}
    - {do: wait, want: {status: COMPLETED}}

- name: an ask across an orderly restart
  files: {docs/incident.md: incident}
  steps:
    - {do: ask, text: STALL, paths: [docs], meanwhile: stop, want: {status: COMPLETED, report: [48 minutes], runs: 1}}

- name: lost answers and cut streams
  proxy: lossy
  files: {docs/incident.md: incident, docs/large.log: "mib:4:end"}
  steps:
    - {do: ask, text: TICKET, paths: [docs], want: {status: WAITING_APPROVAL, approvals: 1, runs: 1}}
    - {do: approve, want: {status: COMPLETED, writes: ['{"title":"First"}']}}
    - {do: watch}

- name: only what the server lacks is sent, and large files in parts
  proxy: counting
  flags: [--max-document-bytes, "10000000"]
  files:
    docs/a.md: Twins.
    docs/b.md: Twins.
    docs/exact.log: "mib:4"
    docs/long.log: "mib:8:one"
    docs/longer.log: "mib:8:other"
    more/over.log: "mib:10"
    more/c.md: Twins.
  steps:
    - {do: upload, paths: [docs], want: {documents: [a.md, b.md, exact.log, long.log, longer.log], puts: 9}}
    - {do: upload, paths: [docs], want: {documents: [a.md, b.md, exact.log, long.log, longer.log], puts: 0}}
    - {do: upload, paths: [more], want: {documents: [c.md, over.log], unread: {over.log: max-document-bytes}, puts: 3}}
    - {do: upload, paths: [more], max_bytes: 100, want: {documents: [c.md, over.log], unread: {over.log: over the limit}, puts: 0}}

- name: hidden files and links
  files:
    docs/a.md:
    docs/sub/b.md:
    docs/.env:
    docs/.cache/c.md:
    docs/~$plan.docx:
    docs/inside.md: link:sub/b.md
    docs/outside.md: link:../other/secret.md
    docs/hidden.md: link:.env
    docs/folder: link:../other
    docs/loop: link:loop
    docs/broken: link:nowhere
    docs/queue: pipe
    other/secret.md:
    shortcut: link:docs
  steps:
    - {do: upload, paths: [docs], want: &taken {documents: [a.md, inside.md, queue, sub/b.md], unread: {queue: pipe}}}
    - {do: upload, paths: [shortcut, docs/], want: *taken}
    - {do: upload, paths: [docs/.env, docs/outside.md], want: {documents: [.env, outside.md]}}
    - {do: upload, paths: [docs/.cache], want: {documents: [c.md]}}

- name: names
  files:
    eu/docs/a.md:
    us/docs/a.md:
    notes/a.md:
    odd/a%0Ab.md:
    odd/a%09b.md:
    odd/back\slash.md:
    odd/caf%E9.md:
    "odd/Q3 [final] (2) & more.md":
    odd/报告/Ünï.md:
    odd/！.md:
    odd/😀.md:
  steps:
    - {do: upload, paths: [eu/docs, us/docs, notes], want: {documents: [eu/docs/a.md, notes/a.md, us/docs/a.md]}}
    - {do: upload, paths: [eu/docs/a.md, notes/a.md], want: {documents: [docs/a.md, notes/a.md]}}
    - {do: upload, paths: [eu, eu/docs, ./us/../eu/docs/a.md], want: {documents: [eu/docs/a.md]}}
    - do: upload
      paths: [odd]
      want: {documents: ["Q3 [final] (2) & more.md", a_b (2).md, a_b.md, back_slash.md, caf_.md, 报告/Ünï.md, ！.md, 😀.md]}

- name: gitignore
  files:
    .git/HEAD:
    .gitignore: "\uFEFF# logs\r\n*.log\r\n!keep.log\r\n!docs\r\nbuild/\r\n/top.md  \r\nout/**\r\n!out/kept.md\r\nv[!1].md\r\n[\r\n"
    top.md:
    a.log:
    B.LOG:
    keep.log:
    v1.md:
    v2.md:
    draft.md:
    build/a.log:
    out/kept.md:
    out/lost.md:
    docs/.gitignore: "utf-16:draft.md\r\n"
    docs/top.md:
    docs/b.log:
    docs/draft.md:
    docs/sub/build/c.md:
    docs/build:
    "[old]/.gitignore": "/lost.md\r!build\r"
    "[old]/lost.md":
    "[old]/build/kept.md":
    "[old]/build/lost.log":
    latin/.gitignore: caf%E9.md
    latin/secret.md:
  steps:
    - do: upload
      paths: [.]
      want:
        documents: [B.LOG, "[old]/build/kept.md", docs/build, docs/top.md, draft.md, keep.log, latin, out/kept.md, v1.md]
        unread: {latin: .gitignore cannot be read}
    - {do: upload, paths: [docs], want: {documents: [build, top.md]}}
    - {do: upload, paths: [build], want: {documents: [a.log]}}
    - {do: upload, paths: [a.log], want: {documents: [a.log]}}

- name: names are UTF-8 in any locale
  files: {docs/.gitignore: privé.md, docs/privé.md: , docs/café.md: }
  steps:
    - {do: upload, paths: [docs], env: {LC_ALL: C, PYTHONUTF8: "0"}, want: {documents: [café.md]}}

- name: files as people save them
  files:
    docs/notepad.txt: "\uFEFFThe café in Zürich was closed for 48 minutes.\r\nIt is open again.\r\n"
    docs/powershell.txt: "utf-16:The café in Zürich was closed for 48 minutes.\r\n"
    docs/excel.CSV: "Outages;;\r\n;;\r\nPlace;Minutes;Note\r\nZürich;48;The café was closed for repairs\r\n"
    docs/Word.DOCX: "docx:The café in Zürich was closed for 48 minutes."
    docs/latin.txt: The caf%E9 was closed.
    docs/photo.png: "%89PNG%00%00"
    docs/empty.txt: empty
  steps:
    - do: upload
      paths: [docs]
      want:
        documents: [Word.DOCX, empty.txt, excel.CSV, latin.txt, notepad.txt, photo.png, powershell.txt]
        unread: &unread {latin.txt: UTF-8, photo.png: picture}
    - {do: ask, text: "How long?", paths: [docs], want: {status: COMPLETED, report: [café in Zürich, latin.txt], unread: *unread}}
    - {do: ask, text: "How long?", paths: [docs/notepad.txt], want: {status: COMPLETED, report: [café in Zürich]}}
    - {do: ask, text: "How long?", paths: [docs/powershell.txt], want: {status: COMPLETED, report: [café in Zürich]}}
    - {do: ask, text: "How long?", paths: [docs/excel.CSV], want: {status: COMPLETED, report: [café was closed]}}

- name: bad calls
  files: {bare/.keep: , many/1: , many/2: , many/3: }
  steps:
    - {do: ask, text: "Why?", paths: [missing], want: {error: 'there is no file or folder "missing"'}}
    - {do: ask, text: "Why?", paths: [""], want: {error: 'there is no file or folder ""'}}
    - {do: ask, text: "Why?", paths: [bare], want: {error: no files to read in bare}}
    - {do: upload, paths: [many], max_files: 2, want: {error: more than 2 files}}
    - {do: upload, paths: [many], max_bytes: 2, want: {error: "nothing in many can be read: 1: "}}
    - {do: ask, text: " ", want: {error: "invalid_argument: "}}
    - {do: ask, text: "Why?", team: nobody, want: {error: '"nobody"'}}
    - {do: wait, run: run_none, want: {error: "not_found: "}}
    - {do: watch, run: run_none, want: {error: "not_found: "}}
    - {do: approve, approval: none, want: {error: "not_found: "}}
    - {do: ask, text: "Why?", want: {status: COMPLETED, runs: 1}}
    - {do: watch, after: 1000, want: {error: "out_of_range: "}}

- name: settings
  files: {empty.pem: empty}
  steps:
    - {do: ask, text: "Why?", env: {ROUNDTABLE_SERVER: "$SERVER/\r\n", ROUNDTABLE_TOKEN: " $TOKEN\r\n"}, want: {status: COMPLETED}}
    - {do: wait, env: {HTTP_PROXY: $CLOSED, http_proxy: $CLOSED}, want: {status: COMPLETED}}
    - {do: wait, env: {ROUNDTABLE_SERVER: ""}, want: {error: set ROUNDTABLE_SERVER}}
    - {do: wait, env: {ROUNDTABLE_SERVER: "localhost:7420"}, want: {error: must be a URL}}
    - {do: wait, env: {ROUNDTABLE_SERVER: "http://me:$TOKEN@localhost"}, want: {error: with no password}}
    - {do: wait, env: {ROUNDTABLE_TOKEN: ""}, want: {error: set ROUNDTABLE_TOKEN}}
    - {do: wait, env: {ROUNDTABLE_TOKEN: "“$TOKEN”"}, want: {error: outside ASCII}}
    - {do: wait, env: {ROUNDTABLE_TOKEN: wrong}, want: {error: "unauthenticated: "}}
    - {do: wait, env: {ROUNDTABLE_TLS_CA: empty.pem}, want: {error: empty.pem holds no certificate}}
    - {do: ask, text: "Why?", env: {ROUNDTABLE_SERVER: $CLOSED}, want: {error: cannot reach the server at http://127.0.0.1}}
    - {do: watch, want: {error: cannot reach the server at http://127.0.0.1}}

- name: TLS
  proxy: tls
  steps:
    - {do: ask, text: "Why?", want: {error: certificate}}
    - {do: ask, text: "Why?", env: {ROUNDTABLE_TLS_CA: ca.pem}, want: {status: COMPLETED, runs: 1}}
    - {do: watch}

- name: no redirect is followed
  proxy: redirect
  steps:
    - {do: ask, text: "Why?", want: {error: "unknown: "}}
