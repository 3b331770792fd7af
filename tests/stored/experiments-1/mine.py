from helper import mirrored


def solve(task):
    return [mirrored(task["test"][0]["input"])]
