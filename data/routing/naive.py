"""The mistake: sample the export's rows at random, learn from one part, and score the other."""

import csv
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from router import learn, read_tickets


def write(name: str, rows: Sequence[Mapping[str, object]]) -> None:
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    tickets = read_tickets("export.csv")
    random.Random(0).shuffle(tickets)
    cut = len(tickets) * 60 // 100
    route = learn(tickets[:cut])
    scored = [{**ticket, "correct": route(ticket["question"]) == ticket["label"]} for ticket in tickets[cut:]]
    write("naive-dev.csv", tickets[:cut])
    write("naive-holdout.csv", scored)
    print(f"holdout accuracy: {sum(bool(row['correct']) for row in scored) / len(scored):.0%}")
