//! The RSA accelerator, against identities of number theory.

#[embedded_test::tests(default_timeout = 3, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use esp_hal::rsa::operand_sizes::{Op256, Op1536, Op3072};
    use esp_hal::rsa::{
        Rsa, RsaBackend, RsaContext, RsaModularExponentiation, RsaModularMultiplication,
        RsaMultiplication,
    };
    use esp_hal::timer::timg::TimerGroup;

    use crate::numbers::{M_PRIME, half, inverting_exponent, prime, r_squared, small};

    fn invert_two(m_prime: u32) -> [u32; 8] {
        let (mut rsa, mut result) = (Rsa::new(chip_tests::init().RSA), [0; 8]);
        let exponent = inverting_exponent();
        let mut power =
            RsaModularExponentiation::<Op256, _>::new(&mut rsa, &exponent, &prime(), m_prime);
        power.start_exponentiation(&small(2), &r_squared());
        power.read_results(&mut result);
        result
    }

    #[test]
    fn modular_power() {
        assert_eq!(invert_two(M_PRIME), half());
    }

    #[test]
    fn a_wrong_constant_gives_a_wrong_power() {
        assert_ne!(invert_two(M_PRIME + 2), half());
    }

    #[test]
    fn modular_product() {
        let (mut rsa, mut result) = (Rsa::new(chip_tests::init().RSA), [0; 8]);
        let (modulus, r) = (prime(), r_squared());
        let mut product =
            RsaModularMultiplication::<Op256, _>::new(&mut rsa, &half(), &modulus, &r, M_PRIME);
        product.start_modular_multiplication(&small(14));
        product.read_results(&mut result);
        assert_eq!(result, small(7));
    }

    /// (R - 1)² = (R - 2) R + 1.
    #[test]
    fn the_longest_product() {
        let (mut rsa, mut result) = (Rsa::new(chip_tests::init().RSA), [0; 96]);
        let mut product = RsaMultiplication::<Op1536, _>::new(&mut rsa, &[u32::MAX; 48]);
        product.start_multiplication(&[u32::MAX; 48]);
        product.read_results(&mut result);
        assert_eq!(result[..48], small::<48>(1));
        assert_eq!(result[48..], small::<48>(1).map(|word| !word));
    }

    /// Modulo 2³⁰⁷² - 1, the powers of 2 go round, and both constants are 1.
    #[test]
    async fn the_longest_power_ends_with_an_interrupt() {
        let chip = chip_tests::init();
        esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
        let mut backend = RsaBackend::new(chip.RSA);
        let _running = backend.start();
        let (mut context, mut result) = (RsaContext::new(), [0; 96]);
        context.enable_search_acceleration();
        let (two, exponent, one) = (small(2), small(1000 * 3072 + 5), small(1));
        context
            .modular_exponentiate::<Op3072>(&two, &exponent, &[u32::MAX; 96], &one, 1, &mut result)
            .wait()
            .await;
        assert_eq!(result, small(32));
    }
}
