//! Whole rounds on the simulated driver, played by bots and by a model of a person.

mod balance;
mod figures;
mod person;

const MAPS: [&str; 3] = ["mine", "castle", "caverns"];
