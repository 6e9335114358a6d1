//! Colours that colour-blind readers can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Colour(u32);

pub(super) const INK: Colour = Colour(0x222222);
pub(super) const GREY: Colour = Colour(0x777777);
pub(super) const PALE: Colour = Colour(0xe4e4e4);
pub(super) const WHITE: Colour = Colour(0xffffff);

/// Seven from Okabe and Ito's palette, and seven from Paul Tol's muted one.
const METHODS: [[u32; 7]; 2] = [
    [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000],
    [0x882255, 0x999933, 0x332288, 0x44aa99, 0xcc6677, 0x117733, 0xaa4499],
];
const DASHES: [&str; 5] = ["", "6 2.5", "1.5 2", "8 2 2 2", "12 3"];
/// Nine even steps along viridis.
const RAMP: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

impl Colour {
    fn channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from((self.0 >> shift) & 0xff))
    }

    /// This colour, moved `share` of the way to `other`.
    pub(super) fn mix(self, other: Self, share: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        Self(
            pairs.fold(0, |rgb, (from, to)| rgb << 8 | (from + (to - from) * share).round() as u32),
        )
    }

    /// From dark at 0 to bright at 1.
    pub(super) fn ramp(share: f64) -> Self {
        let position = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
        let step = (position as usize).min(RAMP.len() - 2);
        Self(RAMP[step]).mix(Self(RAMP[step + 1]), position - step as f64)
    }

    /// A colour for text on this one.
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

/// How a method looks in every figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    pub colour: Colour,
    pub dashes: &'static str,
    /// Of its marker, which is a circle for 0.
    pub corners: u32,
}

impl Style {
    /// By the method's position in the experiment. Each seven share their dashes and marker, and
    /// have the colours of one palette, so that hue never has to tell two palettes apart.
    pub(super) fn of(method: usize) -> Self {
        let group = method / 7;
        Self {
            colour: Colour(METHODS[group % 2][method % 7]),
            dashes: DASHES[group % 5],
            corners: [0, 4, 3, 5, 6][group % 5],
        }
    }
}
