"""Pattern search by its definitions. A form is a list of the symbols that each position takes."""

IUPAC = {"A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "Y": "CT", "N": "ACGT"}
_COMPLEMENT = str.maketrans("ACGTRYN", "TGCAYRN")


def reverse_complement(text):
    return text[::-1].translate(_COMPLEMENT)


def dna_form(pattern):
    return [{s for s in IUPAC if set(IUPAC[s]) <= set(IUPAC[letter])} for letter in pattern]


def with_mismatches(form, text, most, circular=False):
    """(start, end, mismatches) of each window within `most`."""
    for start in range(len(text) if len(form) <= len(text) else 0):
        window = (text + text if circular else text)[start : start + len(form)]
        wrong = sum(symbol not in taken for symbol, taken in zip(window, form, strict=False))
        if len(window) == len(form) and wrong <= most:
            yield start, start + len(form), wrong


def last_row(form, text, anchored):
    """The fewest edits of a match that ends at each place."""
    row = list(range(len(text) + 1)) if anchored else [0] * (len(text) + 1)
    for i, taken in enumerate(form, 1):
        corner, row[0] = row[0], i
        for j, symbol in enumerate(text, 1):
            corner, row[j] = row[j], min(corner + (symbol not in taken), row[j] + 1, row[j - 1] + 1)
    return row


def with_edits(form, text, most):
    """(start, end, edits) of the best hit of each site."""
    hits, size = [], len(form)
    for end, edits in enumerate(last_row(form, text, False)):
        if edits <= most:
            back = last_row(form[::-1], text[:end][::-1][: size + most], True)
            length = min((abs(n - size), -n) for n, d in enumerate(back) if d == edits)
            hits.append((edits, length[0], end, end + length[1]))
    kept = []
    for edits, _, end, start in sorted(hits):
        if all(abs(end - other) > edits + fewer for _, other, fewer in kept):
            kept.append((start, end, edits))
    return kept


def on_both_strands(search, pattern, texts, *args):
    """(record, start, end, errors, strand) with each span once, in order."""
    best = {}
    for strand, letters in (("+", pattern), ("-", reverse_complement(pattern))):
        for record, text in enumerate(texts):
            for start, end, errors in search(dna_form(letters), text, *args):
                key = record, start, end
                best[key] = min(best.get(key, (errors, strand)), (errors, strand))
    return sorted(key + value for key, value in best.items())


def rows(hits, *keys):
    return list(zip(*(hits[key].tolist() for key in keys), strict=True))
