dataset:
  name: Intents
test_cases:
  - {input: "Where is my parcel?", expected: delivery}
  - {input: My order has not arrived yet., expected: delivery}
  - {input: "When will you ship my bike?", expected: delivery}
  - {input: Please refund my order., expected: refund}
  - {input: I want my money back., expected: refund}
  - {input: "This helmet is too small, can I send it back?", expected: refund}
  - {input: My brakes are broken., expected: repair}
  - {input: "Can you fix a flat tyre?", expected: repair}
  - {input: The chain keeps falling off., expected: repair}
