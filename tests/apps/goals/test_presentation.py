from apps.goals.presentation import CONVERTS, describe, rate_chart


def points(*days):
    trace = rate_chart([{"date": date, "sessions": n, "conversions": k} for date, n, k in days])["data"][0]
    return list(zip(trace["x"], trace["y"], strict=True))


def test_a_day_without_sessions_has_no_rate():
    expected = [("2026-03-01", 0.1), ("2026-03-02", None), ("2026-03-03", 0)]
    assert points(("2026-03-01", 10, 1), ("2026-03-03", 5, 0)) == expected


def test_long_periods_are_pooled_by_week():
    assert points(("2026-03-03", 10, 1), ("2026-03-08", 30, 9), ("2026-09-01", 1, 0))[0] == ("2026-03-02", 0.25)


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
