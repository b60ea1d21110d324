test_cases:
  - input: Book 2 seats to Oslo on Friday.
    expected: {city: Oslo, day: Friday, seats: 2}
  - input: I need three tickets to Rome for Monday.
    expected: {city: Rome, day: Monday, seats: 3}
  - input: On Sunday I fly to Lisbon, just me.
    expected: {city: Lisbon, day: Sunday, seats: 1}
  - input: Get 4 seats from Paris to Vienna on Tuesday.
    expected: {city: Vienna, day: Tuesday, seats: 4}
  - input: My wife and I want to go to Cairo on Saturday.
    expected: {city: Cairo, day: Saturday, seats: 2}
