"""An audit, from the page to its figures."""

import json

from childes_aligned import Release
from childes_aligned.curation.audit.summary import audit_summary


def test_a_listener_hears_a_sample_and_gets_an_error_rate_and_no_line_is_changed(listener, lab):
    listener.page.click("#tabs >> text=Audit")
    listener.page.fill("#audit-size", "3")
    listener.hears("Enter")
    assert "confidence" not in listener.texts("#editor")[0]
    listener.press("j")
    listener.sees("#notice", "Judge this line first")
    listener.hears("a")
    listener.hears("a")
    listener.press("u")
    listener.sees("#notice", "Line 2 of the sample now has the verdict: none")
    listener.press("r")
    listener.sees("#notice", "Hear the line first")
    listener.has_heard(4)
    listener.hears("r")
    listener.press("e")
    listener.has_saved("3 verdicts")

    listener.page.click("text=Hear more")
    listener.page.click("text=Draw the sample")
    listener.sees("#audit-position", "4 of 5")
    listener.has_heard(6)
    listener.hears("a")
    listener.press("a")
    listener.has_saved("5 verdicts")
    listener.page.click("text=See the figures")
    listener.sees("#overview", "The error rate is 40.0% (95% interval: 40.0% to 40.0%)")
    assert audit_summary(Release(lab.release)) in listener.texts("#overview")[0]
    assert not lab.edits.exists()

    [audit] = json.loads((lab.release / "audit.json").read_text())["audits"]
    assert [line["verdict"] for line in audit["sample"]] == ["right", "wrong", "edge", "right", "right"]
    listener.press("v")
    listener.page.select_option("#status", "audit error")
    listener.sees("#position", "1 of 2")
