"""A task that workers can import."""

import os


def count_openings(shared, task):
    shared.append(task)
    return os.getpid(), len(shared)
