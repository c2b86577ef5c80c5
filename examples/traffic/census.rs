//! Totals over the cars. They are integers, so their sum is the same however the cars are divided.

use std::fmt;

use ecs::{Random, prelude::*};
use serde::{Deserialize, Serialize};

use crate::city::{Car, Position};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    pub cars: u64,
    pub waiting: u64,
    pub speeds: u64,
    pub checksum: u64,
}

impl Census {
    pub fn of(mut cars: Query<(&Position, &Car)>) -> Self {
        let mut census = Self::default();
        cars.for_each(|(at, car)| {
            let fields = [car.plate, at.x, at.y, car.speed, car.on_avenue.into()];
            let checksum = fields.iter().fold(0, |sum, &it| Random::with_stream(sum, it).u64());
            let waiting = (car.speed == 0).into();
            census = census.plus(Self { cars: 1, waiting, speeds: car.speed.into(), checksum });
        });
        census
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            cars: self.cars + other.cars,
            waiting: self.waiting + other.waiting,
            speeds: self.speeds + other.speeds,
            checksum: self.checksum.wrapping_add(other.checksum),
        }
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = |total: u64| total as f64 / self.cars as f64;
        let (speed, waiting) = (mean(self.speeds), 100.0 * mean(self.waiting));
        write!(f, "{} cars, mean speed {speed:.2}, {waiting:.1}% waiting", self.cars)
    }
}
