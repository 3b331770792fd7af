from agents.learning.sources import source_digest


def installed(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return source_digest(["agents"], root)


def test_the_digest_follows_the_text_of_our_code_and_not_its_place(tmp_path):
    ours = {"agents/a.py": "one", "agents/b.py": "two"}
    theirs = {
        "agents/run.py": "theirs",
        "openai_agents-1.0.dist-info/METADATA": "Name: openai-agents",
        "openai_agents-1.0.dist-info/RECORD": "agents/run.py,,",
    }
    first = installed(tmp_path / "first", ours)
    assert installed(tmp_path / "moved", {"agents/new/z.py": "one", "agents/b.py": "two"}) == first
    assert installed(tmp_path / "shared", ours | theirs) == first
    assert installed(tmp_path / "changed", ours | {"agents/new/c.py": "three"}) != first
