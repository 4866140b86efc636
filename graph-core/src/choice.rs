//! Settings that users select by name.

/// A setting whose values have names, as on a command line or in a menu.
///
/// ```
/// use costgraph_core::{Choice, Mode};
///
/// assert_eq!(Mode::from_name("Lines"), Some(Mode::Lines));
/// assert_eq!(Mode::Percent.name(), Some("percent"));
/// ```
pub trait Choice: Copy + PartialEq + 'static {
    /// Every named value, with its lowercase name and a one-line description.
    const CHOICES: &'static [(Self, &'static str, &'static str)];

    /// Returns the value called `name`, ignoring letter case.
    fn from_name(name: &str) -> Option<Self> {
        Self::CHOICES.iter().find(|(_, candidate, _)| candidate.eq_ignore_ascii_case(name)).map(|&(value, ..)| value)
    }

    /// Returns the name of this value. A custom value, such as a fixed scale, has none.
    fn name(&self) -> Option<&'static str> {
        Self::CHOICES.iter().find(|(value, ..)| value == self).map(|&(_, name, _)| name)
    }
}
