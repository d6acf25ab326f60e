"""A real PostgreSQL server of the tests' own, which they can pull the plug on."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.browser.server import free_port

INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
PASSWORD = "correct-horse-battery"
# PostgreSQL refuses to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        (folder / "password").write_text(PASSWORD)
        if USER:
            shutil.chown(folder, USER)
            shutil.chown(folder / "password", USER)
        self._run("initdb", "--username=betaboard", "--pwfile=password", "--auth=password", "--no-sync", "-EUTF8")
        self.start()

    def _run(self, program, *arguments):
        command = [Path(INITDB).resolve().with_name(program), "--pgdata=cluster", *arguments]
        subprocess.run(command, cwd=self.folder, user=USER, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    def new_database(self):
        server, name = f"postgresql://betaboard:{PASSWORD}@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def running(require):
    require(INITDB, "needs PostgreSQL's server programs (initdb) on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        try:
            yield server
        finally:
            server.crash()
