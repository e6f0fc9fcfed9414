//! `[HOST:]PORT`

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};

use crate::failure::{Failure, Result};

const LOOPBACK: &str = "127.0.0.1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// Port 0 is any free one.
    pub fn to_listen_on(text: &str) -> std::result::Result<Self, String> {
        let (host, port) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
        let port = port.parse().map_err(
            |_| "give a port up to 65535, with or without a host, such as 5105 or 192.168.1.7:5105",
        )?;
        Ok(Self { host: if host.is_empty() { LOOPBACK } else { host }.into(), port })
    }

    pub fn to_connect_to(text: &str) -> std::result::Result<Self, String> {
        let address = Self::to_listen_on(text)?;
        if address.port == 0 {
            Err("give the port that the partner names".into())
        } else {
            Ok(address)
        }
    }

    pub(super) fn resolve(&self) -> Result<Vec<SocketAddr>> {
        let places = self.to_string().to_socket_addrs();
        places.map(Vec::from_iter).map_err(|error| {
            Failure::Error(format!("cannot find the host `{}`: {error}", self.host))
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_on_loopback_unless_it_names_a_host() {
        let place = |text| Address::to_listen_on(text).unwrap().resolve().unwrap()[0].to_string();
        assert_eq!(["5105", ":5105", " 5105 "].map(place), ["127.0.0.1:5105"; 3]);
        assert_eq!(["0.0.0.0:7", "[::1]:7"].map(place), ["0.0.0.0:7", "[::1]:7"]);
        for text in ["", "localhost", "65536", "-1", "localhost:", "0"] {
            assert!(Address::to_connect_to(text).is_err(), "{text}");
        }
    }
}
