"""The latest run, drawn on the nodes. It has an unseen component of its own, so a refresh cannot disturb an edit."""

from proofboard.ui.canvas.bundled import bundled


def show_progress(workspace, flow_path, plan, latest) -> None:
    bundled("showProgress")(key="canvas-progress", data={})
