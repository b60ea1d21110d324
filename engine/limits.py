"""The sizes past which input is refused, each set well above real use."""

MB = 1024 * 1024

FLOW_FILE_BYTES = 50 * MB
NODES_IN_FLOW = 1_000
DESCRIPTION_CHARACTERS = 20_000  # From which a flow is drafted.
UNDO_STEPS = 200
UNDO_BYTES = 200 * MB
COMPARED_IN_TARGET = 50  # Models, and further system prompts.
CELLS_PER_CASE = 50_000
ROWS_IN_RUN = 20_000_000
RESULT_COLUMNS = 1_900  # SQLite allows 2,000.
SEARCH_CHARACTERS = 2_000

DATA_FILE_BYTES = 2_000 * MB
DOCUMENT_BYTES = 200 * MB  # JSON and YAML, which are read whole.
YAML_ALIAS_BYTES = 100 * MB
WORKBOOK_UNPACKED_BYTES = 500 * MB
SHEET_CELLS = 20_000_000
DATA_CELL_CHARACTERS = 10_000_000
DATA_COLUMNS = 1_000
NESTED_NAME_CHARACTERS = 1_000
GENERATED_CASES = 2_000
NESTING = 50

REPLY_BYTES = 10 * MB
STREAM_BYTES = 50 * MB  # A streamed reply spends some 200 bytes on each token.
CURL_CHARACTERS = 200_000
PATTERN_SECONDS = 1.0
PATTERN_REPEATS = 100_000  # Nested counts such as (a{1000}){1000} are unrolled in memory.
REPAIRED_JSON_CHARACTERS = 20_000

BUILT_IN_PROMPT_TOKENS = 2_000
BUILT_IN_REPLY_TOKENS = 2_000
MEANING_ANSWER_TOKENS = 4_000
MEANING_EXPECTED_TOKENS = 400

BREAKDOWN_VALUES = 300
"""Different values of a column that results are charted by, and classes in a confusion matrix."""
REVIEW_SAMPLE = 500
"""Rows offered for labelling, for each evaluator and target."""
