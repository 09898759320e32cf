"""A judge's verdicts in one run."""

from eval_pipeline.store.database import Database


class StoredVerdicts(dict[str, bool]):
    """By the digest of their prompts. Each is committed as it is set, and the first one stands."""

    def __init__(self, db: Database, run_id: str) -> None:
        super().__init__(db.execute("SELECT prompt, passed FROM judge_verdicts WHERE run = %s", [run_id]).fetchall())
        self._db, self._run_id = db, run_id

    def __setitem__(self, prompt: str, passed: bool) -> None:
        row = [self._run_id, prompt, passed]
        if self._db.execute("INSERT INTO judge_verdicts VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", row).rowcount:
            super().__setitem__(prompt, passed)
