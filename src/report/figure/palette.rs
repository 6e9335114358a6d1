//! Colours that colour-blind readers can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Colour(u32);

pub(super) const INK: Colour = Colour(0x222222);
pub(super) const GREY: Colour = Colour(0x777777);
pub(super) const LIGHT_GREY: Colour = Colour(0xe4e4e4);
pub(super) const WHITE: Colour = Colour(0xffffff);

pub(super) const BLUE: Colour = Colour(0x0072b2);

/// The methods' colours, alternately dark and light. They are Okabe and Ito's palette without its
/// yellow, and three colours of Paul Tol's.
const METHODS: [u32; 10] = [
    0x0072b2, 0xe69f00, 0x000000, 0xcc79a7, 0x009e73, 0xd55e00, 0x56b4e9, 0x882255, 0x999933,
    0x332288,
];
const DASHES: [&[f64]; 4] = [&[], &[6.0, 2.5], &[1.5, 2.0], &[8.0, 2.0, 2.0, 2.0]];
const MARKERS: [Marker; 7] = [
    Marker::Circle,
    Marker::Polygon { corners: 4, turn: 0.125 },
    Marker::Polygon { corners: 3, turn: 0.0 },
    Marker::Polygon { corners: 4, turn: 0.0 },
    Marker::Polygon { corners: 3, turn: 0.5 },
    Marker::Polygon { corners: 3, turn: 0.25 },
    Marker::Polygon { corners: 3, turn: 0.75 },
];
/// Nine evenly spaced colours of the viridis colour map.
const VIRIDIS: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

impl Colour {
    /// The red, green and blue values, from 0 to 255.
    pub(super) fn channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from((self.0 >> shift) & 0xff))
    }

    /// This colour, moved `share` of the way to `other`.
    pub(super) fn mix(self, other: Self, share: f64) -> Self {
        let (from, to) = (self.channels(), other.channels());
        let channel = |at: usize| (from[at] + (to[at] - from[at]) * share).round() as u32;
        Self(channel(0) << 16 | channel(1) << 8 | channel(2))
    }

    /// A colour from the viridis map, which is dark at 0 and bright at 1.
    pub(super) fn viridis(share: f64) -> Self {
        let position = share.clamp(0.0, 1.0) * (VIRIDIS.len() - 1) as f64;
        let step = (position as usize).min(VIRIDIS.len() - 2);
        Self(VIRIDIS[step]).mix(Self(VIRIDIS[step + 1]), position - step as f64)
    }

    /// Black or white, whichever is easier to read on this colour.
    pub(super) fn contrast(self) -> Self {
        let [red, green, blue] = self.channels();
        if 0.299 * red + 0.587 * green + 0.114 * blue > 125.0 { Self(0) } else { WHITE }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Marker {
    Circle,
    /// A regular polygon, with a corner at `turn` of a full turn from the top.
    Polygon {
        corners: u32,
        turn: f64,
    },
}

/// How a method looks in every figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub colour: Colour,
    pub dashes: &'static [f64],
    pub marker: Marker,
}

impl Style {
    /// The style for a method's index in the experiment. Neighbours differ in both colour and
    /// marker, and a colour that is used again gets other dashes.
    pub(super) fn of(method: usize) -> Self {
        let lap = method / METHODS.len();
        Self {
            // The first methods are in most tables, so their colours are the last to be used again.
            colour: Colour(METHODS[(method + 4 * lap) % METHODS.len()]),
            dashes: DASHES[lap % DASHES.len()],
            marker: MARKERS[method % MARKERS.len()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thirty_methods_can_be_told_apart_by_their_markers_alone() {
        let looks = Vec::from_iter((0..30).map(Style::of).map(|one| (one.colour, one.marker)));
        assert!(looks.iter().enumerate().all(|(at, look)| !looks[..at].contains(look)));
    }
}
