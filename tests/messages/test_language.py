"""Everything that a person reads follows the language of the call, and nothing else does."""

import ctypes
import html
import os
import plistlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

from fewlabel import InputError, workflows
from fewlabel.cli import app
from fewlabel.messages.voice import system_language

COMMANDS = ["fill", "demo", "predict", "compare", "evaluate", "cluster", "methods", "label"]
# Names that are typed, such as "fewlabel methods", are not English sentences.
TYPED = re.compile(r"fewlabel(?: [a-z]+)?|--?[a-z-]+(?:[ =][a-z\d-]+)?|Hugging Face|\w+\.\w+")
TWO_WORDS = re.compile(r"\b[A-Za-z][a-z]+ [a-z]{2,}\b|\b(?:Error|Usage|Note|Options|to)\b")


def english_in(text):
    return TWO_WORDS.findall(TYPED.sub("", text))


def said(*words):
    result = CliRunner().invoke(app, [*words, "--lang", "zh"], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture
def orders(cli, customers):
    frame = customers.select(
        金额="spend",
        比例="share",
        套餐=pl.col("plan").replace({"monthly": "月付", "yearly": "年付"}),
        日期="joined",
        状态=pl.col("status").replace({"leaves": "流失", "stays": "留存"}),
        编号="id",
        消费=pl.when(pl.col("status").is_not_null()).then("spend"),
    )
    frame.write_csv("表.csv")
    Path("对.csv").write_text("2,3\n4,5\n")
    Path("坏.xlsx").write_text("x")


def text_of(page):
    markup = re.sub(r"<(style|code)\b.*?</\1>", "", Path(page).read_text("utf-8"), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "\n", markup))


@pytest.mark.parametrize(
    "line",
    [
        "fill 表.csv --label 状态 --min-accuracy 0.8 --save 模.fewlabel",
        "fill 表.csv --label 消费",
        "fill 表.csv --label 新列 --start",
        "compare 表.csv --label 状态 --method lda --method logistic",
        "compare 表.csv --label 消费 --method ridge --method bagging",
        "evaluate 表.csv --label 状态 --probability 比例 --positive 流失 --calibrate",
        "evaluate 表.csv --label 消费 --predicted 金额",
        "cluster 表.csv --clusters 3 --label 状态 --must-link 对.csv",
        "methods",
        "--help",
        *(f"{command} --help" for command in COMMANDS),
    ],
)
def test_a_command_and_its_report_speak_chinese(orders, line):
    status, output = said(*line.split())
    assert (status, english_in(output)) == (0, [])
    assert re.search("[\u4e00-\u9fff]", output)
    assert [english_in(text_of(page)) for page in Path().glob("*.html")] in ([], [[]])
    if "--save" in line:
        assert all(word in output for word in ("given", "predicted", "uncertain", "random"))
        assert english_in(said("predict", "模.fewlabel", "表.csv", "--out", "新.csv")[1]) == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fil", "您是指“fill”"),
        ("fill", "缺少 FILE"),
        ("fill 表.csv", "--label COL"),
        ("compare 表.csv", "缺少 --label COL"),
        ("fill 表.csv --lable 状态", "您是指“--label”"),
        ("fill 表.csv 多 --label 状态", "多了一个参数“多”"),
        ("fill 表.csv --label 状态 --ask 多", "--ask 须是整数"),
        ("fill 表.csv --label 状态 --min-accuracy 高", "须是数值"),
        ("fill 表.csv --label 状态 --balanced=1", "不带值"),
        ("fill 表.csv --label 状太", "名为“状太”的列"),
        ("fill 无.csv --label 状态", "找不到文件"),
        ("fill 坏.xlsx --label 状态", "无法作为工作簿打开"),
        ("fill 表.csv --label 状态 --out 无/新.csv", "文件或文件夹不存在"),
        ("fill 表.csv --label 状态 --method logistic --param C=-1", "无法拟合"),
        ("fill 表.csv --label 状态 --method ridge", "不能做分类"),
        ("predict 表.csv 表.csv", "不是完整的"),
        ("--nothing", "的选项"),
    ],
)
def test_a_mistake_gets_one_chinese_sentence(orders, line, words):
    status, output = said(*line.split(), *["--quiet"] * ("表" in line))
    assert (status, output.count("\n"), english_in(output)) == (2, 1, [])
    assert words in output


def test_an_option_without_its_value_and_an_unknown_language_are_named():
    for words, expected in (["--lang=zh", "--label"], "需要一个值"), (["--lang", "tlh"], "'zh'"):
        assert expected in CliRunner().invoke(app, ["fill", "t.csv", *words]).output


def test_what_programs_read_is_the_same(orders, cli):
    def run(lang):
        result = cli("fill", "表.csv", "--label", "状态", "--lang", lang, "--no-report")
        codes = [warning["code"] for warning in result["warnings"]]
        return result | {"warnings": codes}, Path(result["output"]).read_bytes()

    assert run("zh") == run("en")


def test_tables_line_up(orders):
    _, output = said("cluster", "表.csv", "--clusters", "3", "--label", "状态", "--no-report")
    up_to_shares = re.findall(r"^(.*  )\S*(?:%|占比)  ", output, re.MULTILINE)
    assert len(up_to_shares) == 4
    assert len(set(map(cell_len, up_to_shares))) == 1


def test_the_language_belongs_to_the_call_and_stays_with_its_result(orders):
    together = Barrier(2)

    def run(lang):
        stages = []

        def progress(stage, share):
            stages.append(stage)
            if len(stages) == 1:
                together.wait(60)

        options = {"out": f"{lang}.csv", "report": False, "progress": progress}
        return workflows.fill("表.csv", "状态", lang=lang, **options), stages

    with ThreadPoolExecutor(2) as pool:
        (chinese, stages), (english, _) = pool.map(run, ["zh", "en"])
    texts = [*chinese.verdict(), *chinese.details(), *stages, chinese.warnings[0].message]
    assert english_in(" ".join(texts)) == []
    assert english.verdict()[0].startswith("Filled 180 blanks")


def test_python_names_the_parameter_and_the_command_line_the_flag(orders, cli):
    with pytest.raises(InputError) as english:
        workflows.fill("表.csv", "状态", min_accuracy=95)
    with pytest.raises(InputError) as chinese:
        workflows.fill("表.csv", "消费", balanced=True, lang="zh")
    assert str(english.value).startswith("min_accuracy must be")
    assert '去掉它们，或加 task="classification"' in str(chinese.value)
    assert "--min-accuracy must" in cli(
        "fill", "表.csv", "--label=状态", "--min-accuracy=95", fails=True
    )


@pytest.fixture
def no_locale(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_CN.GBK"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "tlh:zh_TW:en"}, "zh"),
        ({"LANG": "tlh_KX"}, "en"),
    ],
)
def test_the_default_follows_the_locale(no_locale, monkeypatch, variables, language):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert system_language() == language


def test_windows_and_macos_are_asked_for_their_language(no_locale, monkeypatch, tmp_path):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: 0x0804)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (folder := tmp_path / "Library" / "Preferences").mkdir(parents=True)
    preferences = plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en"]}, fmt=plistlib.FMT_BINARY)
    (folder / ".GlobalPreferences.plist").write_bytes(preferences)
    found = []
    for platform in ("win32", "darwin", "linux"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            found.append(system_language())
    assert found == ["zh", "zh", "en"]


def test_a_gbk_console_shows_chinese_and_survives_other_characters(tmp_path):
    x = np.random.default_rng(0).normal(size=40)
    labels = [("😀" if value > 0 else "好") if n < 24 else None for n, value in enumerate(x)]
    pl.DataFrame({"x": x, "😀": labels}).write_csv(tmp_path / "t.csv")
    done = subprocess.run(
        [sys.executable, "-m", "fewlabel", "fill", "t.csv", "--label", "😀", "--no-report"],
        env=os.environ | {"PYTHONIOENCODING": "gbk", "LANGUAGE": "zh_CN"},
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert "填充了“\\U0001f600”的 16 个空白" in done.stdout.decode("gbk")
