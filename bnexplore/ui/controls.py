"""Widgets that are derived from the declaration of a setting, and edit the workspace."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from annotated_types import Ge, Le
from pydantic.fields import FieldInfo

from bnexplore.core.settings import Described, OneOf, Settings, Slider, annotation_of
from bnexplore.ui.state import workspace


def synced(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that shows `value` and passes edits to `store`.

    The value lives in the workspace, so it survives a change of page and any page may set it.
    """
    # On every run, since a widget in a closed popover would otherwise mount with Streamlit's default, and send that.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def synced_choice(key: str, texts: Mapping[Any, str], value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """`synced`, with the `options` and `format_func` of a box whose options' texts may change.

    Streamlit would keep showing, and send back, an option's old text, so other texts make another widget.
    """
    state = synced(f"{key}.{hash(tuple(texts.items()))}", value, store)
    return {"options": list(texts), "format_func": texts.__getitem__, **state}


def remembered(name: str, default: Any, place: str = "page") -> dict[str, Any]:
    """`synced`, for `workspace().values[name]`."""
    values = workspace().values
    return synced(f"{place}.{name}", values.get(name, default), lambda value: values.update({name: value}))


def control(group: type[Settings], name: str, prefix: str = "", place: str = "page", **options: Any) -> Any:
    """The widget of one setting. `workspace().settings(group, prefix)` then includes its value."""
    field = group.model_fields[name]
    label = field.title or name
    options = {"help": field.description, **remembered(prefix + name, field.default, place), **options}
    if choices := annotation_of(field, OneOf):
        options["help"] = _help_with_options(field.description or "", choices.options)
        return st.selectbox(label, list(choices.options), format_func=lambda key: choices.options[key].label, **options)
    if isinstance(field.default, bool):
        return st.toggle(label, **options)
    number = type(field.default)
    if slider := annotation_of(field, Slider):
        value = st.session_state[options["key"]]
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


def choose_several(label: str, name: str, options: Mapping[str, Described], default: Sequence[str]) -> list[str]:
    """Some of a table's keys, in the table's order."""
    st.pills(
        label,
        list(options),
        selection_mode="multi",
        format_func=lambda key: options[key].label,
        help=_help_with_options("", options),
        **remembered(name, list(default)),
    )
    return [key for key in options if key in workspace().values.get(name, default)]


def _help_with_options(description: str, options: Mapping[str, Described]) -> str:
    return description + "\n" + "".join(f"\n- **{entry.label}.** {entry.description}" for entry in options.values())


def _bounds(field: FieldInfo) -> tuple[Any, Any]:
    low, high = annotation_of(field, Ge), annotation_of(field, Le)
    return low and low.ge, high and high.le
