"""Conversations in SQLite. One request at a time can hold each of them."""

import json
import sqlite3


class Sessions:
    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)  # each statement commits at once
        self.db.execute("CREATE TABLE IF NOT EXISTS sessions (id PRIMARY KEY, saved, is_held)")

    def take(self, session):
        """Whether this request now holds it. One statement tests and sets, so only one can win."""
        self.db.execute("INSERT OR IGNORE INTO sessions VALUES (?, 'null', 0)", [session])
        taking = "UPDATE sessions SET is_held = 1 WHERE id = ? AND NOT is_held"
        return self.db.execute(taking, [session]).rowcount == 1

    def read(self, session):
        """What `to_dict` gave, or None for a new session."""
        row = self.db.execute("SELECT saved FROM sessions WHERE id = ?", [session]).fetchone()
        return json.loads(row[0]) if row else None

    def give_back(self, session, saved):
        """After a crash this never runs, so the session stays held, and nothing runs twice."""
        giving = "UPDATE sessions SET saved = ?, is_held = 0 WHERE id = ?"
        self.db.execute(giving, [json.dumps(saved), session])
