//! The conversions of std's times, which are integers, and of its paths and addresses, which are strings.
//!
//! [`Concrete`] tells the macros' type checks that a type has no arguments for them to guess.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::fields::{from_text, to_text};
use super::kind::parts::Concrete;
use super::{Logic, ToTerm, mismatch};
use crate::term::{Error, ErrorKind, Term};

const NANOS_PER_SECOND: u128 = 1_000_000_000;

fn duration(nanos: u128) -> Option<Duration> {
    Some(Duration::new((nanos / NANOS_PER_SECOND).try_into().ok()?, (nanos % NANOS_PER_SECOND) as u32))
}

/// Its nanoseconds.
impl ToTerm for Duration {
    type Kind = i64;

    fn to_term(&self) -> Result<Term, Error> {
        self.as_nanos().to_term()
    }
}

impl Logic for Duration {
    fn from_term(term: &Term) -> Result<Self, Error> {
        u128::from_term(term).ok().and_then(duration).ok_or_else(|| mismatch::<Self>(term))
    }

    /// A duration counts as an unsigned integer.
    const __UNSIGNED_DEPTH: Option<u32> = Some(0);
}

/// Its nanoseconds since the Unix epoch, which are negative before that.
impl ToTerm for SystemTime {
    type Kind = i64;

    fn to_term(&self) -> Result<Term, Error> {
        match self.duration_since(UNIX_EPOCH) {
            Ok(later) => later.to_term(),
            Err(earlier) => (-earlier.duration().as_nanos().cast_signed()).to_term(),
        }
    }
}

impl Logic for SystemTime {
    fn from_term(term: &Term) -> Result<Self, Error> {
        let time = |nanos: i128| {
            let distance: Duration = duration(nanos.unsigned_abs())?;
            if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) }
        };
        i128::from_term(term).ok().and_then(time).ok_or_else(|| mismatch::<Self>(term))
    }
}

/// Its text. A path that is not UTF-8 is the error [`Conversion`](ErrorKind::Conversion).
impl ToTerm for Path {
    type Kind = String;

    fn to_term(&self) -> Result<Term, Error> {
        self.to_str().map(Term::string).ok_or_else(|| {
            let remedy: &str = "pass `to_string_lossy()`, or the bytes of `as_os_str().as_encoded_bytes()`";
            Error::new(ErrorKind::Conversion, format!("the path `{self:?}` is not UTF-8, so it is no string; {remedy}"))
        })
    }
}

impl ToTerm for PathBuf {
    type Kind = String;

    fn to_term(&self) -> Result<Term, Error> {
        self.as_path().to_term()
    }
}

impl Logic for PathBuf {
    fn from_term(term: &Term) -> Result<Self, Error> {
        from_text(term)
    }
}

impl Concrete for Duration {}
impl Concrete for SystemTime {}
impl Concrete for PathBuf {}

macro_rules! addresses {
    ($($address:ty),+) => {$(
        impl ToTerm for $address {
            type Kind = String;

            #[inline]
            fn to_term(&self) -> Result<Term, Error> {
                to_text(self)
            }
        }

        impl Logic for $address {
            #[inline]
            fn from_term(term: &Term) -> Result<Self, Error> {
                from_text(term)
            }
        }

        impl Concrete for $address {}
    )+};
}

addresses!(IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6);
