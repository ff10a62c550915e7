from apps.goals.presentation import CONVERTS, describe, rate_chart


def test_a_period_without_sessions_has_no_rate():
    timeline = {"unit": "day", "starts": ["a", "b", "c"], "sessions": [10, 0, 5], "conversions": [1, 0, 0]}
    assert rate_chart(timeline)["data"][0]["y"] == [0.1, None, 0]


def test_a_rule_against_the_goal_is_told_by_its_conversions():
    rule = {"outcome": 0, "matched": 200, "correct": 198, "confirmed": True}
    rule |= {"held_out_matched": 100, "held_out_correct": 98, "held_out_expected": 92}
    explanation = {
        "classes": ["no", "yes"],
        "rules": [rule],
        "estimate": {"actual": [184, 16], "predicted": [100, 40], "correct": [98, 10]},
        "tree": {"counts": [1, 1], "children": []},
        "cut_short": False,
        "rough": None,
    }
    shown = describe(explanation, focus=CONVERTS)
    assert [shown["rules"][0][key] for key in ("confidence", "accuracy", "coverage", "lift")] == [0.01, 0.02, 0.5, 0.25]
    assert shown["estimate"] == {"rows": 200, "coverage": 0.2, "accuracy": 0.25, "recall": 0.625, "baseline": 0.08}
    assert describe(explanation)["estimate"]["accuracy"] == 108 / 140
