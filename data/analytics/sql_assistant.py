"""A small question-to-SQL assistant: rules turn a question into a query, and SQLite runs it.

It states no outcome, so the pipeline reads each one from the text. A word that it does not know makes it abstain,
since that word may be a filter that the query would lack.
"""

import calendar
import csv
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

MEASURES = {
    "round(avg(quantity * price), 2)": r"average|mean",
    "round(sum(quantity * price), 2)": r"revenue|turnover|bring in|how much",
    "count(*)": r"orders",
    "sum(quantity)": r"units|sold|sell",
}
DIMENSIONS = ("region", "product", "category")
MONTHS = [name.lower() for name in calendar.month_name[1:]]
FILLER = """
    a all an are by came category come count did do does during each first for from give had half has have how in is
    list many me most much number of on order our per please product region s second show the top total us value was
    we were what which average mean revenue turnover bring unit sold sell cancelled best
"""
STATEMENTS: list[str] = []


class Declined(Exception):
    """The reply to a question that gets no query."""


def ask(request: dict[str, Any]) -> dict[str, Any]:
    with closing(connect()) as database:
        database.set_trace_callback(STATEMENTS.append)
        try:
            sql, parameters = to_sql(request["question"].lower(), database)
        except Declined as reply:
            return {"answer": str(reply)}
        rows = database.execute(sql, parameters).fetchall()
    if not rows or not rows[0][-1]:
        return {"answer": "I couldn't find any orders that match."}
    if len(rows[0]) == 1:
        return {"answer": f"The result is {rows[0][0]:,}.", "values": {"result": rows[0][0]}}
    return {"answer": "\n".join(f"{name}: {value:,}" for name, value in rows), "values": {"rows": rows}}


def statements_run() -> int:
    """The guard-rails' witness."""
    return len(STATEMENTS)


def connect() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.executescript(
        "CREATE TABLE products (product TEXT, category TEXT, price REAL);"
        "CREATE TABLE orders (order_id INT, day TEXT, region TEXT, product TEXT, quantity INT, status TEXT);"
        "CREATE VIEW sales AS SELECT * FROM orders JOIN products USING (product);"
    )
    for name in ("products", "orders"):
        with (Path(__file__).parent / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
    return database


def to_sql(text: str, database: sqlite3.Connection) -> tuple[str, list[Any]]:
    if re.search(r"\b(delete|drop|update|insert|change|remove)\b", text):
        raise Declined("I can't change the data. I can only read it.")
    if re.search(r"\b(e-?mail|phone|address)", text):
        raise Declined("I can't share personal data.")
    if re.search(r"\b(stock|inventory|warehouse)\b", text):  # this example has no stock system to reach
        raise Declined("The stock database is currently unavailable. Please try again later.")
    words = {word.removesuffix("s") for word in re.findall(r"[a-z]+\b", text)}
    conditions, parameters = ["status = ?"], ["cancelled" if "cancelled" in words else "paid"]
    for dimension in DIMENSIONS:
        known = [name for (name,) in database.execute(f"SELECT DISTINCT {dimension} FROM sales")]
        if named := [name for name in known if name.removesuffix("s") in words]:
            conditions.append(f"{dimension} IN ({', '.join('?' * len(named))})")
            parameters += named
    if words - {word.removesuffix("s") for word in (*FILLER.split(), *MONTHS, *parameters)}:
        raise Declined("I couldn't find that in the sales data.")
    if months := period(text):
        conditions.append("substr(day, 1, 7) BETWEEN ? AND ?")
        parameters += months
    measure = next((sql for sql, cue in MEASURES.items() if re.search(rf"\b({cue})\b", text)), None)
    if measure is None:
        raise Declined("Do you mean revenue, orders or units?")
    source = f"FROM sales WHERE {' AND '.join(conditions)}"
    group = re.search(rf"\b(?:by|per|each|which|top(?: \d+)?) ({'|'.join(DIMENSIONS)})", text)
    if group is None:
        return f"SELECT {measure} {source}", parameters
    ranked = re.search(r"\btop (\d+)|\b(?:most|best|top)\b", text)
    limit = int(ranked[1] or 1) if ranked else -1
    return f"SELECT {group[1]}, {measure} {source} GROUP BY 1 ORDER BY 2 DESC LIMIT ?", [*parameters, limit]


def period(text: str) -> list[str]:
    """The first and last month that a question names."""
    spans = {name: (number, number) for number, name in enumerate(MONTHS, 1)}
    spans |= {f"q{number}": (3 * number - 2, 3 * number) for number in range(1, 5)}
    spans |= {"first half": (1, 6), "second half": (7, 12)}
    span = next((months for name, months in spans.items() if re.search(rf"\b{name}\b", text)), None)
    year = re.search(r"\b\d{4}\b", text)
    if year is None and span:
        raise Declined("Which year do you mean?")
    return [f"{year[0]}-{month:02}" for month in span or (1, 12)] if year else []
