def solve(task, confidence=0.5):
    return [(task["test"][0]["input"], confidence)]
