"""Colours and type, as Streamlit options. The browser picks light or dark from the system's setting."""

_SHARED: dict[str, object] = {
    "baseFontSize": 15,
    "baseRadius": "0.55rem",
    "showWidgetBorder": True,
    "linkUnderline": False,
    "headingFontSizes": ["1.75rem", "1.35rem", "1.15rem", "1.05rem", "1rem", "0.9rem"],
    "headingFontWeights": [650, 650, 600, 600, 600, 600],
    "metricValueFontSize": "1.8rem",
    "paddingTop": "1rem",
    "paddingBottom": "3rem",
}
_LIGHT: dict[str, object] = {
    "primaryColor": "#4f46e5",
    "backgroundColor": "#ffffff",
    "secondaryBackgroundColor": "#f5f6fa",
    "textColor": "#1b1f2e",
    "borderColor": "#dde0ea",
    "linkColor": "#4f46e5",
    "codeTextColor": "#1b1f2e",
}
_DARK: dict[str, object] = {
    "primaryColor": "#6c6cf0",
    "backgroundColor": "#14161f",
    "secondaryBackgroundColor": "#1e212d",
    "textColor": "#e8eaf2",
    "borderColor": "#313547",
    "linkColor": "#a5a9fc",
    "codeTextColor": "#e8eaf2",
}

OPTIONS = {
    f"{section}.{name}": value
    for section, values in {"theme": _SHARED, "theme.light": _LIGHT, "theme.dark": _DARK}.items()
    for name, value in values.items()
}
