"""The version numbers of releases."""


def next_version(version: str) -> str:
    parts = version.split(".")
    return f"{parts[0]}.{int(parts[1]) + 1}.0" if len(parts) == 3 and parts[1].isdecimal() else "1.1.0"
