# Names of what is blocked under every policy: credentials, payment
# instruments and the numbers that governments issue.

rules:
  - what: a password
    tag: pii credential
    words: [password, pass word, pass phrase, pass hash, passcode, pass code, mot of passe, security answer, secret answer, security question, secret question,
      recovery answer, memorable word, recovery phrase, seed phrase, mnemonic phrase]
    heads: [salt, pepper]
  - what: a password
    tag: pii credential
    heads: [pass, clave]
    of: [person, signin, machine, reachable]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    words: [otp, totp, hotp, one time code, mfa code, mfa secret, two factor code, backup code, recovery code, reset code, verification code, verify code, confirm code,
      activation code, auth code, access code, unlock code, login code, sms code, invite code, invitation code, pin code, pin number, mpin, puk]
    heads: [pin]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    heads: [confirmation code, device code, user code, code challenge, challenge]
    in: [signin]
  - what: a PIN or one-time code
    tag: pii credential
    heads: [confirmation code]
    of: [person]
  - what: a secret or token
    tag: pii credential
    words: [secret, token, jwt, bearer, api key, private key, priv key, secret key, access key, access key id, auth key, encryption key, encrypted key, signing key, master key, license key,
      session key, session data, session hash, activation key, reset key, reset hash, recovery key, verification key, confirmation key, consumer key, client key, app key,
      application key, service key, account key, shared key, ssh key, ssl key, tls key, deploy key, key hash, key material, keystore, psk, code verifier, auth header,
      auth data, security stamp, connection string, database url, webhook url, magic link, reset link, reset url, passkey, invite key, invitation key, unsubscribe key, reply key, second factor]
    heads: [credential, cred, nonce, dsn, auth]
  - what: a secret or token
    tag: pii credential
    heads: [key, seed]
    of: [signin]
  - what: a secret or token
    tag: pii credential
    heads: [key, pass]
    in: [cipher]
  - what: a secret or token
    tag: pii credential
    alone: [access, refresh, answer]
    in: [signin]
  - what: a password
    tag: pii credential
    alone: [hash]
    of: [person]
  - what: a session's identifier
    tag: pii credential
    heads: [session id, sess id, session cookie, phpsessid, jsessionid]
    outside: [analytics]
  - what: a session's identifier
    tag: pii credential
    alone: [id, sid, sess]
    of: [session]
    outside: [analytics]

  - what: a card number
    tag: pii payment_card
    holds: [number]
    words: [card number, number card, number of card, cc number, ccn, card pan, primary account number, card digit, card last, cc last, cvv, cvc, ccv, card security code,
      card verification value, card code, track data, magstripe, card token, card fingerprint, card bin]
    heads: [credit card, debit card, payment card, last four, first six]
  - what: a card number
    tag: pii payment_card
    holds: [number]
    heads: [pan, bin, security code, csc, cid, fingerprint]
    in: [card]
  - what: a card number
    tag: pii payment_card
    alone: [card]
    in: [card]
    reference: true
  - what: the name on a card
    tag: pii contact payment_card
    words: [cardholder name, card holder, card holder name, name on card, card owner, cc owner, cc name, cc holder, embossed name]
    heads: [cardholder]
  - what: the name on a card
    tag: pii contact payment_card
    alone: [name]
    of: [card]
    in: [cardnumber]
  - what: a bank account
    tag: pii financial payment_card
    holds: [number]
    words: [iban, bban, account number, number account, number of account, bank account number, routing number, routing code, aba number, transit number, sort code, bsb, clabe,
      bankleitzahl, blz, upi id, upi address, pix key, chave pix, micr]
    heads: [bank account, vpa, rib]
    unless: [ledger]

  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    words: [
      # Anywhere.
      national id, national identity, national identification, national number, national code, national register number, government id, govt id, gov id, citizen id, citizenship number,
      identity number, identity card, identity document, identification number, id card, id number, id document, personal id number, personal identity code,
      personal number, personal code, civil id, resident id, residence permit, work permit, visa number, alien number, immigration number, passport,
      passport id, driver license, driving license, driver license id, dl number, voter id, voter number, birth certificate, tax id, tax number, 
      tax identification, tax reference, tax file number, tax registration, taxpayer id, taxpayer number, fiscal code, fiscal number, vat id, vat number, vat reg,
      vat registration, tax vat, social insurance, social security, social security id, military id,
      # The United States, Canada, Britain, Ireland, Australia and New Zealand.
      ssn, ss number, itin, ein, fein, npi, dea number, uscis, national insurance, nino, ni number, utr, pps number, ppsn, tfn, ird number,
      # Continental Europe.
      steuer id, steuernummer, steueridentifikationsnummer, ust id, ustid, sozialversicherungsnummer, sv number, personalausweis, ausweis, reisepass, ahv, avs number,
      nir, securite sociale, number secu, number fiscal, passeport, niss, rijksregisternummer, bsn, burgerservicenummer, sofinummer, paspoort, dni, nie, nif, nss,
      seguridad social, pasaporte, code fiscale, partita iva, passaporto, pesel, personnummer, fodselsnummer, cpr number, henkilotunnus, hetu,
      kennitala, rodne cislo, cnp, oib, jmbg, egn, amka, isikukood, tckn, snils,
      # Latin America, India and the rest of Asia.
      cpf, cnpj, cnh, pasep, titulo eleitor, passaporte, curp, cuit, cuil, cedula, aadhaar, aadhar, adhaar, pan card, pan number, gstin, uan, nric, cnic, hkid, emirates id]
  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    heads: [sin, tin, pan, rg, pis, ctps, rut, rfc, nip, cpr, afm, pps, nid, nin, cif, license number]
    of: [person, party, reachable]
  - what: a national or tax identifier
    tag: pii government_id
    alone: [sin, tin, pan, rg, rut, nip, cpr]
  - what: a VAT number
    tag: pii government_id
    alone: [vat]
    of: [person, firm]
  - what: the number of an identity document
    tag: pii government_id
    alone: [identification, document number, license, permit number]
    in: [person, identity]
    outside: [machine]
    unless: [thing, firm]
  - what: a health insurance number
    tag: pii government_id health
    holds: [number]
    words: [nhs number, nhs id, chi number, medicaid id, medicaid number, medicare id, medicare number, health card, health number, hicn, mbi, nhi, ohip, ehic, abha,
      krankenversichertennummer, versichertennummer, kvnr, tessera sanitaria, card sus, card vitale]
  - what: a number from the justice system
    tag: pii government_id
    holds: [number]
    words: [prisoner number, prison number, inmate number, offender number, nomis id, nomis number, pnc, cro number, crn, fbi number, dbs number]
  - what: a vehicle's registration
    tag: pii
    words: [license plate, number plate, plate number, registration plate, vehicle registration, vrm, kennzeichen, kenteken, immatriculation]
    heads: [vin, placa, targa]

  # Longer terms that hide the shorter ones inside them.
  - what: not personal
    tag: public
    holds: [number, time, flag, enum]
    words: [page token, next token, sync token, continuation token, pagination token, design token, input token, output token, prompt token, completion token,
      token used, token symbol, token address, idempotency token, public key, zip file, mobile app, mobile web, credit note, release note,
      race condition, health check, system health, group by, order by, sort by, replaced by, superseded by, due by, redeem by, use by, powered by, blocked by, last login,
      first login, last logon, min age, max age, minimum age, maximum age, cache age, account age, age day, age in day, age hour, net income, operating income, interest income, wall street, rate card,
      reason code, response code, message code, message number, message hash, content hash, answer code, subject code, body type, car body, wide body]
