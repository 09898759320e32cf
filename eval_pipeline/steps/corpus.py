"""The documents, read and, for the reference assistant, embedded."""

from eval_pipeline.model.versions import ReferenceVersion
from eval_pipeline.steps.subject import Subject


def prepare_corpus(subject: Subject) -> dict[str, int]:
    workspace, version = subject.workspace, subject.version
    passages = workspace.documents
    counts = {"documents": len({(p.tenant, p.doc_id, p.version) for p in passages}), "passages": len(passages)}
    if isinstance(version, ReferenceVersion):
        from eval_pipeline.reference.corpus import load_corpus

        counts["embedded"] = load_corpus(workspace.db, version.embedder, passages).embedded
    return counts
