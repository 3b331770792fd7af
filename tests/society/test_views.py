import ast

from society.terminal.programs import laid_out


def test_a_long_program_is_laid_out_and_means_the_same():
    program = f"stack({', '.join(['where(equal(input, 1), shift(input, (1, -2)))'] * 3)}, input)"
    lines = laid_out(program)
    assert lines[:2] == ["  stack(", "    where(equal(input, 1), shift(input, (1, -2))),"]
    assert ast.unparse(ast.parse("\n".join(lines).strip())) == program


def test_any_other_text_is_shown_as_text():
    assert laid_out("\x1b[2J" + "(" * 500) == ["  \\x1b[2J" + "(" * 500]
