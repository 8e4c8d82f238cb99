"""Numbers in sentences."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def with_range(value: float, low: float, high: float) -> str:
    return f"{value:.0%} ({f'{low:.0%}–{high:.0%}' if low < high else 'too few mistakes for a range'})"
