"""Connecting the user's own chatbot: paste a curl command, say which text is the question, click the answer."""

import hashlib
from dataclasses import replace

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Edge, Flow, NodeSpec
from proofboard.engine.flow.library import add_unless_there
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.curl import Captured, read_curl
from proofboard.engine.models.json_paths import Offer, written
from proofboard.engine.models.probe import sample_answers, try_app
from proofboard.engine.models.redaction import kept_apart
from proofboard.engine.wording import listed
from proofboard.engine.workspace import Workspace
from proofboard.ui.connections.chooser import open_connection
from proofboard.ui.connections.settings import heading, limit_fields, saved_as
from proofboard.ui.navigation import go
from proofboard.ui.text import plain, show_error

_EXAMPLE = """curl https://bot.example.com/chat -H 'Authorization: Bearer …' -d '{"message": "Hello"}'"""
_WHERE = (
    "Ask your developers for one, or open the chatbot in your browser, press F12, choose Network, send a message, "
    "right-click the new request and choose Copy as cURL. The command is only read, never run."
)
_ANSWERS_SHOWN = 30
_DRAFT = "app_draft"


def new_app_card(connections: Connections) -> None:
    st.subheader("Connect your own chatbot")
    if _DRAFT not in st.session_state:
        if captured := _paste("Paste a curl command that sends it one message", "Next"):
            st.session_state[_DRAFT] = captured
            st.rerun()
        return
    captured = st.session_state[_DRAFT]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        _summary(captured.connection)
        st.button("Start again", type="tertiary", icon=":material/undo:", on_click=st.session_state.pop, args=(_DRAFT,))
    questions = captured.questions()
    narrow, wide = st.columns([1, 2])
    name = narrow.text_input(
        "Name", connections.free_name("chatbot"), help="Flows refer to the connection by this name."
    )
    path = wide.selectbox(
        "Which text is the user's message?",
        questions,
        format_func=lambda path: f"{written(path)}: {questions[path][:80]}",
    )
    ids = listed(map(written, captured.conversation_ids()))
    apart = not ids or st.toggle(
        plain(f"Give each case its own {ids}"), True, help="Otherwise the chatbot sees all cases as one long chat."
    )
    draft = captured.asking_at(path, new_conversations=apart)
    sample = "sample " + hashlib.sha256(repr((draft, draft.headers)).encode()).hexdigest()
    try:
        is_sent = sample in st.session_state
        if st.button("Send it again" if is_sent else "Send it once", type="secondary" if is_sent else "primary"):
            with st.spinner("Waiting for the reply…"):
                st.session_state[sample] = sample_answers(connections, draft, questions[path] or "Hello")
            st.rerun()
        if sample in st.session_state and (answer_path := _click_answer(st.session_state[sample])) is not None:
            saved = connections.add(replace(draft, name=name, answer_path=answer_path))
            del st.session_state[_DRAFT], st.session_state[sample]
            open_connection(saved.name)
    except UserError as error:
        show_error(error)
        if ids and apart and sample not in st.session_state:
            st.caption(
                plain(f"If the chatbot takes only a {ids} that it made itself, copy a new chat's first message.")
            )


def app_card(connections: Connections, connection: Connection) -> None:
    heading(connections, connection)
    _summary(connection)
    with st.form(f"try {connection.name}", border=False):
        wide, narrow = st.columns([4, 1], vertical_alignment="bottom")
        message = wide.text_input("Try a message", "Hello")
        if narrow.form_submit_button("Test", width="stretch"):
            try:
                with st.spinner("Waiting for the reply…"):
                    st.success(plain(try_app(connections, connection, message)[:2000]), icon=":material/forum:")
            except UserError as error:
                show_error(error)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Start a flow with it", type="primary", icon=":material/add:"):
            go("build", flow=add_unless_there(_flow_for(connection), Workspace()).stem)
        st.caption("Or add a “My app” node to any flow. Every run asks it again.", width="content")
    with st.expander("Request and answer", icon=":material/data_object:"):
        st.text_area(
            "What is sent",
            height="content",
            help="JSON, in which {{prompt}} stands for the user's message, {{history}} for the earlier turns and "
            "{{conversation id}} for an id of the chat. Secrets are filled in as it is sent.",
            **saved_as(connections, connection, "body", connection.body),
        )
        st.text_input(
            "Where the answer is in the reply",
            placeholder="The whole reply",
            **saved_as(connections, connection, "answer_path", connection.answer_path),
        )
    with st.expander("New address or sign-in", icon=":material/key:"):
        if captured := _paste("Paste a fresh curl command", "Take its address and secrets"):
            connections.change(connection.name, captured.renewing)
            st.toast("The address and secrets were replaced.")
            open_connection(connection.name)
    with st.expander("Limits", icon=":material/speed:"):
        limit_fields(connections, connection)


def _flow_for(app: Connection) -> Flow:
    cases = NodeSpec(id="n1", type="dataset", name="Cases", position=(0, 0))
    asking = NodeSpec(id="n2", type="http_app", position=(320, 0), settings={"connection": app.name})
    return Flow(name=f"Test of {app.name}", nodes=[cases, asking], edges=[Edge(source=cases.id, target=asking.id)])


def _paste(label: str, action: str) -> Captured | None:
    # A new form after each command, so that its secrets leave the page.
    with st.form(f"paste {action} {st.session_state.get('pasted', 0)}", border=False):
        command = st.text_area(label, placeholder=_EXAMPLE, height=150)
        st.caption(_WHERE)
        if not st.form_submit_button(action, type="primary"):
            return None
    try:
        captured = read_curl(command)
    except UserError as error:
        show_error(error)
        return None
    st.session_state["pasted"] = st.session_state.get("pasted", 0) + 1
    return captured


def _summary(connection: Connection) -> None:
    kept = kept_apart(connection)
    with st.container(gap="xxsmall"):
        st.text(f"{connection.method} {connection.shown_url}")
        if kept:
            names = kept if len(kept) <= 4 else [*kept[:3], f"{len(kept) - 3} more headers"]
            st.caption(plain(f"Kept with your keys and never shown again: {listed(names)}."))


def _click_answer(offers: list[Offer]) -> str | None:
    st.markdown("**This came back. Click the chatbot's answer.**")
    clicked = None
    with st.container(gap="xsmall", key="answers"):
        for offer in offers[:_ANSWERS_SHOWN]:
            text, place = " ".join(offer.text.split())[:300], offer.place or "the whole reply"
            if st.button(f"{plain(text)} :gray-badge[{plain(place)}]", key=f"answer {offer.path}", width="stretch"):
                clicked = offer.path
    return clicked
