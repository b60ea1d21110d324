"""Writes promptfoo's configuration. It cannot chain calls, so its 9 are 3 tests of one target and two judges."""

import json
from pathlib import Path

import workload as w

# promptfoo posts a report even with telemetry off.
Path("loopback.mjs").write_text("""
const real = globalThis.fetch;
globalThis.fetch = async (url, options) => {
  if (String(url.url ?? url).startsWith("http://127.0.0.1:")) return real(url, options);
  throw new Error("only loopback is allowed in this benchmark");
};
""")
provider = f"openai:chat:{w.MODEL}"
judges = [{"type": "llm-rubric", "value": f"The answer is {word}."} for word in ("helpful", "polite")]
config = {
    "prompts": ["In a {{tone}} tone: {{question}}"],
    "providers": [provider],
    "defaultTest": {"options": {"provider": provider}, "assert": judges},
    "tests": [{"vars": {"question": prompt, "tone": tone}} for prompt in w.PROMPTS for tone in w.TONES],
}
Path("config.json").write_text(json.dumps(config))
