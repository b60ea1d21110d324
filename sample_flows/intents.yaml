dataset:
  name: Intents
test_cases:
  - {input: Will it rain in Leeds tomorrow?, expected: weather}
  - {input: How cold is it outside?, expected: weather}
  - {input: Do I need an umbrella today?, expected: weather}
  - {input: Book me a flight to Oslo., expected: book}
  - {input: I need two seats on the morning plane to Rome., expected: book}
  - {input: Reserve a hotel room for Friday., expected: book}
  - {input: Cancel my reservation., expected: cancel}
  - {input: Please cancel the flight that I booked., expected: cancel}
  - {input: I no longer want the room. Call it off., expected: cancel}
