"""The one progress display of `run`, `audit`, `grade` and `fuzz`."""

import pytest

from linkspec.report import terminal


def shown(capsys, total, in_logs):
    with terminal.Terminal().progress(total, in_logs) as advance:
        advance("first", 2)
        advance("second\x1b", 1)
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("total", "in_logs", "pause", "lines"),
    [
        (4, True, 0, ["2 of 4 cases: 'first'", r"3 of 4 cases: 'second\x1b'"]),
        (None, True, 0, ["first", r"second\x1b"]),
        (4, True, 600, []),
        (4, False, 0, []),
    ],
)
def test_a_log_gets_a_line_now_and_then_if_asked(capsys, monkeypatch, total, in_logs, pause, lines):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LINES", pause)
    assert shown(capsys, total, in_logs).splitlines() == lines


def test_a_terminal_gets_a_count_and_the_text(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_DRAWINGS", 0)
    text = shown(capsys, 4, False)
    assert "3/4" in text
    assert r"second\x1b" in text
