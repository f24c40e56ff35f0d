"""A made-up log of orders, with known answers. `python -m benchmarks.shop` prints data/shop.log."""

import random
from datetime import datetime, timedelta

USERS = ["ann", "bo", "chen", "dara", "eli", "femi", "gus", "hana", "ivo", "jun", "kit", "lena"]
HOSTS = ["north", "south", "east"]
FAULTS = ("cut short", "one too many", "one too few")
TRACE = """java.net.SocketTimeoutException: Read timed out
\tat shop.pay.Gateway.charge(Gateway.java:88)
\tat shop.pay.Worker.run(Worker.java:41)"""


def order(rng, name, fault=None):
    """Its lines, without their time and host."""
    items = rng.choice([1, 1, 2, 2, 3])
    lines = [
        f"INFO cart: {name} opened by user {rng.choice(USERS)} from 10.0.{rng.randrange(256)}.7"
    ]
    lines += [f"INFO stock: {name} reserved item {rng.randrange(9999)}" for _ in range(items)]
    if rng.random() < 0.1:
        lines += [f"WARN pay: {name} gateway timed out, trying again\n{TRACE}"]
    paid = f"INFO pay: {name} charged {rng.uniform(5, 300):.2f} in {rng.randrange(900)} ms"
    lines += [paid] * (2 if fault == "one too many" else 1)
    packed = items - (fault == "one too few")
    lines += [f"INFO depot: {name} packed item {rng.randrange(9999)}" for _ in range(packed)]
    lines += [f"INFO depot: {name} shipped, label /labels/{rng.getrandbits(32):x}.pdf"]
    lines += [f"INFO cart: {name} closed"]
    return lines[:-2] if fault == "cut short" else lines


def shop_log(orders=300, faults=None, seed=0):
    """Lines of orders that overlap in time. `faults` is by the order's number."""
    rng, timed = random.Random(seed), []
    for number in range(orders):
        seconds = 20.0 * number
        for line in order(rng, f"order-{number}", (faults or {}).get(number)):
            timed.append((seconds := seconds + rng.expovariate(0.1), line))
    timed.append((13.0 * orders, "ERROR depot: label printer is out of paper"))
    for seconds, line in sorted(timed):
        time = datetime(2025, 3, 1, 8) + timedelta(seconds=seconds)
        yield f"{time.isoformat(' ', 'milliseconds')} {rng.choice(HOSTS)} {line}\n"


if __name__ == "__main__":
    print(*shop_log(faults=dict(zip((57, 140, 233), FAULTS, strict=True))), sep="", end="")
