"""In a study whose models change N_eff, `bbn` means the joint constraint on ω_b and N_eff."""

from cosmotension.planning.datasets import DatasetRegistry

_STANDARD_BBN, _JOINT_BBN = "bbn", "bbn_neff"


def substitute_joint_bbn(data: str, datasets: DatasetRegistry) -> str:
    """Return `data`, as "a+b", with `bbn_neff` in place of each member that is `bbn`."""

    def substitute_member(name: str) -> str:
        spec = datasets.specs.get(name.strip())
        is_standard = spec and spec.claims.source == _STANDARD_BBN and not spec.claims.offsets
        return _JOINT_BBN if is_standard else name

    return "+".join(map(substitute_member, data.split("+")))
