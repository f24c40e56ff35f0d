"""`hmm show`: a row for each profile."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from seqpat.core import Table
from seqpat.hmm.profiles.estimation import information
from seqpat.hmm.profiles.profile import Profile


def _number(text: str | None) -> float:
    try:
        return round(float(text or "nan"), 2)
    except ValueError:
        return np.nan


def _row(profile: Profile) -> dict[str, Any]:
    return {
        "name": profile.name,
        "accession": profile.accession,
        "alphabet": profile.alphabet.name,
        "length": len(profile),
        "sequences": _number(profile.notes.get("NSEQ")),
        "effective": _number(profile.notes.get("EFFN")),
        "bits": round(float(information(profile.emissions, profile.background).mean()), 2),
        "gathering": profile.gathering[0] if profile.gathering else np.nan,
        "description": profile.description,
    }


def summarize_profiles(profiles: Profile | Iterable[Profile]) -> Table:
    """Each one's length, the rows that it was made from, and its mean information in bits."""
    rows = list(map(_row, [profiles] if isinstance(profiles, Profile) else profiles))
    columns = {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
    return Table(
        {k: np.array(v, object if isinstance(v[0], str) else None) for k, v in columns.items()}
    )
