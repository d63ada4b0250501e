"""Widgets that show what the session holds and pass edits back to it, and parts of a page that open on request."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, get_args

import streamlit as st
from annotated_types import Ge, Le
from pydantic.fields import FieldInfo

from bnexplore.core.paths import DASHBOARD
from bnexplore.core.settings import Described, OneOf, Settings, Slider, annotation_of
from bnexplore.ui.session import session, set_widget, widget_value

# Streamlit puts an open popover at the end of the document and leaves the focus behind, a whole page of Tabs away.
_TAKE_FOCUS = """export default function ({ parentElement }) {
  const menu = parentElement.host.closest("[role=dialog]");
  if (menu && !menu.hasAttribute("tabindex")) Object.assign(menu, { tabIndex: -1 }).focus({ preventScroll: true });
}"""
Pair = tuple[str, str]


def synced(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that shows `value` and passes edits to `store`.

    The value lives in the session, so it survives a change of page and any page may set it.
    """
    # On every run, since a widget in a closed popover would otherwise mount with Streamlit's default, and send that.
    set_widget(key, value)
    return {"key": key, "on_change": lambda: store(widget_value(key))}


def synced_choice(key: str, texts: Mapping[Any, str], value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """`synced`, with the `options` and `format_func` of a box whose options' texts may change.

    Streamlit would keep showing, and send back, an option's old text, so other texts make another widget.
    """
    state = synced(f"{key}.{hash(tuple(texts.items()))}", value, store)
    return {"options": list(texts), "format_func": texts.__getitem__, **state}


def remembered(name: str, default: Any = None, place: str = "page") -> dict[str, Any]:
    """`synced`, for `session().get(name)`."""
    value = session().get(name, default)
    return synced(f"{place}.{name}", list(value) if isinstance(value, tuple) else value, partial(session().set, name))


def control(group: type[Settings], name: str, prefix: str = "", place: str = "page", **options: Any) -> Any:
    """The widget of one setting. `session().settings(group, prefix)` then includes its value."""
    field = group.model_fields[name]
    label = field.title or name
    options = {"help": field.description, **remembered(prefix + name, field.default, place), **options}
    if choices := annotation_of(field, OneOf):
        options["help"] = _help_with_options(field.description or "", choices.options)
        return st.selectbox(label, list(choices.options), format_func=lambda key: choices.options[key].label, **options)
    if isinstance(field.default, bool):
        return st.toggle(label, **options)
    number: Any = type(field.default)
    if field.default is None:  # An empty box leaves the number to the method.
        number = int if int in get_args(field.annotation) else float
        options = {"value": None, "placeholder": "Automatic", **options}
    elif slider := annotation_of(field, Slider):
        value = widget_value(options["key"])
        ends = number(min(slider.low, value)), number(max(slider.high, value))
        return st.slider(label, *ends, step=number(slider.step), format="%g", **options)
    low, high = _bounds(field)
    return st.number_input(
        label,
        None if low is None else number(low),
        None if high is None else number(high),
        step=number(1),
        format="%d" if number is int else "%g",
        **options,
    )


def choose_several(label: str, name: str, options: Mapping[str, Described]) -> list[str]:
    """Some of a table's keys, in the table's order."""
    st.pills(
        label,
        list(options),
        selection_mode="multi",
        format_func=lambda key: options[key].label,
        help=_help_with_options("", options),
        **remembered(name),
    )
    return [key for key in options if key in session().get(name)]


@contextmanager
def inside(popover: Any, key: str, **layout: Any) -> Iterator[None]:
    """The content of a popover, which takes the keyboard's focus when it opens."""
    with popover, st.container(**layout):
        yield
        st.components.v2.component("bnexplore_menu", js=_TAKE_FOCUS)(key=f"take-focus-{key}")


def folded(label: str, key: str, show: Callable[[], Any]) -> None:
    """An expander that runs `show` only while it is open."""
    fold = st.expander(label, type="compact", key=f"fold.{key}", on_change="rerun")
    if fold.open:
        with fold:
            show()


def choose_view(label: str, views: Iterable[str], name: str) -> str:
    """A row of buttons, of which the first starts chosen."""
    options = list(views)
    state = remembered(name, options[0])
    if widget_value(state["key"]) not in options:
        set_widget(state["key"], options[0])
    return st.segmented_control(label, options, required=True, label_visibility="collapsed", **state)


def pick_link(*pair: str) -> None:
    """In a network, a box or a table. Every page follows it."""
    session().table.memory["link"] = pair


def picked_link() -> tuple[str, ...]:
    """Empty if there is none."""
    return session().table.memory.get("link", ())


def link_box(label: str, texts: Mapping[Pair, str], default: Pair | None, **options: Any) -> Pair | None:
    """Shows the picked link, if it is among `texts` either way round. With no `default`, the box can be cleared."""
    chosen = next((pair for pair in (picked_link(), picked_link()[::-1]) if pair in texts), default)
    box = synced_choice("page.link", texts, chosen, lambda pair: pick_link(*pair or ()))
    return st.selectbox(label, index=0 if default else None, **box, **options)


def page_path(name: str) -> str:
    """For `st.page_link` and `st.switch_page`."""
    return str(DASHBOARD / "pages" / f"{name}.py")


def page_link(page: str, label: str) -> None:
    if st.button(label, type="tertiary", icon=":material/arrow_forward:"):
        st.switch_page(page_path(page))


def _help_with_options(description: str, options: Mapping[str, Described]) -> str:
    return description + "\n" + "".join(f"\n- **{entry.label}.** {entry.description}" for entry in options.values())


def _bounds(field: FieldInfo) -> tuple[Any, Any]:
    low, high = annotation_of(field, Ge), annotation_of(field, Le)
    return low and low.ge, high and high.le
