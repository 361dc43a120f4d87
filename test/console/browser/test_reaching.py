"""Only the reacher and the switch run."""

from console_rig import CONSOLE, assert_accessible, screens
from geometry_msgs.msg import Point, Pose, PoseArray, PoseStamped, Quaternion, Twist, Vector3
from playwright.sync_api import expect
from std_msgs.msg import Header

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.ros.qos import LATCHED

NODES = [NodeSpec("reacher", {"max_speed": 0.2, "max_turn": 0.8}), NodeSpec("off_switch"), CONSOLE]
BASE = Header(frame_id="base_link")


def pose(x, y):
    return Pose(position=Point(x=x, y=y, z=0.2), orientation=Quaternion(w=1.0))


def favours_the_second(chances):
    return len(chances) == 3 and int(chances[1].rstrip("%")) > int(chances[0].rstrip("%"))


def test_the_page_shows_the_goals_and_the_belief_and_offers_steering(visit, probe, robot):
    page, summaries = visit(), robot.listen("reacher/summary", LATCHED)
    expect(page.locator("#title")).to_have_text("No tool pose")
    expect(page.locator("#pad")).to_be_hidden()
    probe.stream("goals", PoseArray(header=BASE, poses=[pose(0.6, 0.3), pose(0.6, -0.3)]), rate=5, qos=LATCHED)
    probe.stream("tool_pose", PoseStamped(header=BASE, pose=pose(0.3, 0.0)))
    orders = probe.stream("cmd_vel_teleop", Twist())
    expect(page.locator("#belief th")).to_have_text(["Goal 0", "Goal 1", "None of these"])
    push, belief = Twist(linear=Vector3(x=0.14, y=-0.14)), page.locator("#belief td:last-child")
    robot.drive(
        page.locator("#title").inner_text,
        lambda: setattr(orders, "message", push),
        lambda: setattr(orders, "message", Twist()),
        until=lambda: favours_the_second(belief.all_inner_texts()),
    )
    page.get_by_role("button", name="Never").click()
    expect(page.get_by_role("button", name="Never")).to_have_attribute("aria-pressed", "true")
    probe.wait(lambda: summaries[-1]["steering"] == "never")
    for screen in screens(page):
        expect(page.locator("#workspace"), screen).to_be_in_viewport(ratio=0.99)
    assert_accessible(page)
