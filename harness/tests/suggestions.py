"""Typing what linkspec prints into a real shell."""

import re
import subprocess


def shell(script, **options):
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, **options)


def commands_in(story):
    return re.findall(r"(?m)^  \$ ((?:.*\\\n)*.*)", story)


def type_story(story, **options):
    """All of its commands in one shell. Only the last may fail, and its ending is returned."""
    *first, last = commands_in(story)
    done = shell("\n".join(["set -e", *first, "echo typed", last]), **options)
    assert "typed\n" in done.stdout, done.stderr
    done.stdout = done.stdout.partition("typed\n")[2]
    return done
