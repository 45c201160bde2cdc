import socket


def test_no_command_on_a_project_opens_a_socket(run, here, monkeypatch):
    opened = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *arguments, **_: opened.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: opened.append(arguments))
    run("link a.csv b.csv -o links.xlsx --project new.linkreview --summary summary.json")
    run("update new.linkreview --b b.csv")
    run("report new.linkreview -o report.html")
    assert not opened
