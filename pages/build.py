"""Build: the flow's name and the run bar on top, the canvas below, and the selected node's settings beside it."""

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.plan import make_plan
from proofboard.engine.runs.latest import latest_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.build.frame import Frame, flow_name, requested_flow
from proofboard.ui.build.panel import settings_panel
from proofboard.ui.build.preload import preload_fields
from proofboard.ui.build.run_bar import run_bar
from proofboard.ui.canvas.component import Canvas
from proofboard.ui.canvas.progress import show_progress
from proofboard.ui.failures import failures_shown_here

workspace = Workspace()
editor = FlowEditor(requested_flow(workspace))
canvas = Canvas(editor, workspace)
plan = make_plan(editor.flow, editor.path.parent, workspace)
latest = latest_run(workspace, editor.path, plan)

# What the user waits for is drawn first: the canvas, the settings, and only then the run bar with its estimate.
frame = Frame(panel_open=canvas.selected is not None)
with frame.canvas:
    canvas.draw(plan)
with frame.unseen, failures_shown_here():
    show_progress(plan, latest)
with frame.name:
    flow_name(editor)
if canvas.selected:
    with frame.panel, failures_shown_here():
        settings_panel(editor, plan, canvas.selected, latest)
with frame.bar, failures_shown_here():
    run_bar(editor, plan, latest)
with frame.unseen:
    preload_fields()
