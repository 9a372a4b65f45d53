"""How large a system can be trained."""

from anfis_studio.fis.system import System

MAX_UNKNOWNS = 5200  # solved together; their matrix takes 8 bytes times the square of this


def line_size(system: System) -> int:
    """The coefficients of each rule: one if all the consequents are constant."""
    linear = any(term.shape == "linear" for output in system.outputs for term in output.mfs)
    return len(system.inputs) + 1 if linear else 1


def size_refusal(rules: int, per_rule: int, classes: int = 1) -> str | None:
    """Why that many rules, of that many coefficients each, cannot be trained; None if they can."""
    unknowns = rules * per_rule * classes
    if unknowns <= MAX_UNKNOWNS:
        return None
    count = f"{rules:,}" if rules < 10**24 else "countless"
    most = MAX_UNKNOWNS // (per_rule * classes)
    constant = ", constant consequents" if per_rule > 1 and rules * classes <= MAX_UNKNOWNS else ""
    return (
        f"{count} rules are too many to train: with {per_rule * classes:,} consequent parameters each, "
        f"the limit is {most:,} rules. Use Auto or k-means clustering, which need few rules{constant}, "
        "or fewer terms or inputs."
    )


def system_refusal(system: System, classify: bool) -> str | None:
    """Why this Sugeno system is too large to train; None if it is not."""
    return size_refusal(len(system.rules), line_size(system), len(system.outputs) if classify else 1)
