//! Private games: a key made from a passphrase, and datagrams sealed with it.

use argon2::{Algorithm, Argon2, Params, Version};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use rand::{CryptoRng, RngExt};

/// The magic number and the version. They are authenticated, but not encrypted.
const HEADER: &[u8] = b"MZS\x01";
const NONCE_BYTES: usize = 24;
const TAG_BYTES: usize = 16;
/// How much longer a datagram becomes when it is sealed.
pub const OVERHEAD: usize = HEADER.len() + NONCE_BYTES + TAG_BYTES;

/// Players share nothing but the phrase before they meet, so the salt cannot be random.
const SALT: &[u8] = b"Mazewar salt, v1";
/// These are part of the protocol, so they must not follow the crate's defaults.
const MEMORY_KIB: u32 = 19 * 1024;
const PASSES: u32 = 2;
const LANES: u32 = 1;

/// What the players of one private game have in common.
#[derive(Clone)]
pub struct GameKey(XChaCha20Poly1305);

impl GameKey {
    /// Slow on purpose, so that guessing the phrase is slow too.
    pub fn derive(passphrase: &[u8]) -> Self {
        let params = Params::new(MEMORY_KIB, PASSES, LANES, None).expect("the costs are in range");
        let mut key = [0; 32];
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into(passphrase, SALT, &mut key)
            .expect("the lengths are in range");
        Self(XChaCha20Poly1305::new(&key.into()))
    }

    /// The nonce is long enough to be drawn at random, so players need not share out nonces.
    pub fn seal(&self, plaintext: &[u8], rng: &mut impl CryptoRng) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = rng.random();
        let ciphertext = self.0.encrypt(&nonce.into(), Payload { msg: plaintext, aad: HEADER });
        [HEADER, &nonce, &ciphertext.expect("a datagram is far below the cipher's limit")].concat()
    }

    /// `None` unless the datagram was sealed with this key, and is unchanged.
    pub fn open(&self, datagram: &[u8]) -> Option<Vec<u8>> {
        let (&nonce, msg) = datagram.strip_prefix(HEADER)?.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&nonce.into(), Payload { msg, aad: HEADER }).ok()
    }
}

/// Whether the datagram claims to belong to some private game.
pub fn is_sealed(datagram: &[u8]) -> bool {
    datagram.starts_with(HEADER) && datagram.len() >= OVERHEAD
}
