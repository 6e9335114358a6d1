//! Drift detectors. Each watches a series of values, usually 1 for a mistake and 0 for a correct
//! prediction. It reports a rise in their mean, and never a fall.

pub(crate) mod adwin;
pub(crate) mod cusum;
pub(crate) mod ddm;
pub(crate) mod eddm;
mod error_adwin;
pub(crate) mod fhddm;
pub(crate) mod hddm_a;
pub(crate) mod hddm_w;
mod monitor;
pub(crate) mod none;
pub(crate) mod page_hinkley;
pub(crate) mod periodic;
pub(crate) mod rddm;
mod restarting;
#[cfg(test)]
mod tests;

pub(crate) use monitor::ErrorMonitor;
