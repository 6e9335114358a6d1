//! Turns any text into LaTeX that pdfLaTeX sets as that text.

use crate::report::words::printable;

const GREEK: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa
    λ\lambda μ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma
    Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega";
const SIGNS: &str = r"±\pm ×\times †^\dagger ≤\le ≥\ge →\to −- ²^2 ³^3 °^\circ µ\mu << >> ||";
/// The Latin letters that LaTeX's default font encoding lacks.
const NEEDS_T1: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for symbol in printable(text).chars() {
        match symbol {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', symbol]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '"' => escaped += r"\texttt{\char34}",
            '`' => escaped += r"\textasciigrave{}",
            // After the line break \\, LaTeX would read these characters as its options.
            '[' | '*' => escaped.extend(['{', symbol, '}']),
            '-' | '\'' if escaped.ends_with(symbol) => escaped.extend(['{', '}', symbol]),
            _ => escaped += &letter(symbol),
        }
    }
    escaped
}

/// A character that pdfLaTeX cannot set is named by its code point, so that the file compiles.
fn letter(symbol: char) -> String {
    let mut maths = GREEK.split_whitespace().chain(SIGNS.split_whitespace());
    match (maths.find_map(|pair| pair.strip_prefix(symbol)), symbol) {
        (Some(command), _) => format!("${command}$"),
        (_, ' '..='~' | 'À'..='ſ' | '–' | '—' | '‘' | '’' | '“' | '”')
            if !NEEDS_T1.contains(symbol) =>
        {
            symbol.to_string()
        }
        _ => format!("{{[}}U+{:04X}]", u32::from(symbol)),
    }
}
