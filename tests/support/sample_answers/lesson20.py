from sample_answers import samples


def by_the_error():
    import sqlite3

    def is_first_click(db, session, call_id):
        try:
            with db:
                db.execute("INSERT INTO clicks VALUES (?, ?)", (session, call_id))
        except sqlite3.IntegrityError:
            return False
        return True

    return is_first_click


def looks_first():
    def is_first_click(db, session, call_id):
        if (session, call_id) in db.execute("SELECT * FROM clicks").fetchall():
            return False
        db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [session, call_id])
        db.commit()
        return True

    return is_first_click


def where_not_exists():
    def is_first_click(db, session, call_id):
        absent = "NOT EXISTS (SELECT 1 FROM clicks WHERE session = :s AND call_id = :c)"
        adding = f"INSERT INTO clicks SELECT :s, :c WHERE {absent}"
        added = db.execute(adding, {"s": session, "c": call_id})
        db.commit()
        return added.rowcount == 1

    return is_first_click


def under_a_lock():
    def is_first_click(db, session, call_id):
        db.execute("BEGIN IMMEDIATE")
        is_first = (session, call_id) not in db.execute("SELECT * FROM clicks").fetchall()
        db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [session, call_id])
        db.commit()
        return is_first

    return is_first_click


samples(
    "first-click",
    right=[
        {"added.rowcount == 1": "added.rowcount > 0"},
        by_the_error,
        where_not_exists,
        under_a_lock,
    ],
    wrong=[
        ("Commit", {"with db:": "if db:"}),
        ("second click", {"OR IGNORE": "OR REPLACE"}),
        ("second click", {" OR IGNORE": ""}),
        ("another session", {"[session,": '["s1",'}),
        (
            "quote",
            {'"INSERT': 'f"INSERT', '(?, ?)", [session, call_id]': "('{session}', '{call_id}')\""},
        ),
        ("same moment", looks_first),
    ],
)


samples(
    "only-the-new-text",
    right=[{'message.get("content") or ""': 'str(message.get("content") or "")'}],
    wrong=[
        ("repeat the old", {"removeprefix(sent)": 'replace(sent, "")'}),
        ("only the new", {"send(piece)": "send(text)"}),
        ("nothing is new", {"send(piece)": "pass\n        send(piece)"}),
        ("no content", {'.get("content")': '["content"]'}),
        (
            "next reply",
            {"sent = text": "sent = text or sent", "text.removeprefix(sent)": "text[len(sent):]"},
        ),
    ],
)


samples(
    "answer-every-call",
    right=[{"the result was lost.": "结果丢失了。"}],
    wrong=[
        ("exactly one", {'call["id"] not in answered': "call"}),
        ("exactly one", {'"tool_calls", [])': '"tool_calls", [])[:1]'}),
        ("Error:", {"Error: the": "The"}),
        ("in its order", {"message in messages:": "message in messages[1:]:"}),
    ],
)
