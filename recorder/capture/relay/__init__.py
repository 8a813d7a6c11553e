"""The relay: a pty between the terminal and the shell, which copies bytes and hands each command's output on.

It starts with every shell and lives as long, so it imports only the wire format and the interpreter's built-in
modules: no ``typing``, ``signal``, ``socket``, ``re`` or ``contextlib``, each of which costs milliseconds.
"""
