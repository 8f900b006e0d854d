# Names of what is blocked under every policy: credentials, payment
# instruments and the numbers that governments issue.

rules:
  - what: a password
    tag: pii credential
    words: [password, pass word, pass phrase, pass hash, passcode, pass code, mot of passe, security answer, secret answer,
      security question, secret question, recovery answer, memorable word, recovery phrase, seed phrase, mnemonic phrase, password answer,
      hint answer, memorable answer, challenge answer, nt hash, ntlm, lm hash, srp verifier, db pass, database pass]
    heads: [clave access, clave of access, salted hash, ssha, bcrypt, bcrypt hash, scrypt, argon, argon hash, pbkdf, pbkdf hash, crypt hash,
      shadow hash]
  - what: a password
    tag: pii credential
    heads: [salt, pepper]
    unless: [goods, food]
  - what: a password
    tag: pii credential
    heads: [pass, clave]
    of: [person, signin, machine, reachable]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    words: [otp, totp, hotp, one time code, mfa code, mfa secret, two factor code, backup code, recovery code, reset code,
      verification code, verify code, confirm code, activation code, access code, unlock code, login code, sms code, invite code,
      invitation code, pin code, pin number, mpin, puk, one time pin, security pin, sign in code, magic code, pairing code, enrollment code,
      code challenge, scratch code, personal key]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    heads: [pin]
    unless: [goods, area, landmark, address, pinned]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    heads: [confirmation code, device code, user code, challenge]
    in: [signin]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    words: [auth code]
    outside: [card, charge]
  - what: a PIN or one-time code
    tag: pii credential
    heads: [confirmation code]
    of: [person]
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    alone: [code, code fingerprint, link]
    in: [onetime]
    unless: [lookup]
  - what: a secret or token
    tag: pii credential
    words: [secret, token, jwt, bearer, api key, private key, priv key, secret key, access key, access key id, auth key, encryption key,
      encrypted key, signing key, master key, license key, session key, session data, session hash, activation key, reset key, reset hash,
      recovery key, verification key, confirmation key, consumer key, client key, app key, application key, service key, account key,
      shared key, ssh key, ssl key, tls key, deploy key, key hash, key material, keystore, psk, code verifier, auth header, auth data,
      security stamp, connection string, database url, webhook url, magic link, reset link, reset url, passkey, invite key, invitation key,
      unsubscribe key, reply key, second factor, secure key, hmac key, signature key, webhook key, crypto key, aes key, rsa key, data key,
      wrapped key, unlock key, login key, remember key, forgot key, otp key, totp key, mfa key, subscription key, merchant key,
      transaction key, admin key, server key, stream key, key pem, private pem, pkcs, keytab, auth hash, login hash, verification hash,
      confirmation hash, activation hash, recovery hash, invite hash, invitation hash, authenticator key, saml assertion, dek, cookie key,
      unsubscribe hash, access hash, api hash, remember me hash, cancel key, download key, share key, activation link, confirmation link,
      invite link, invitation link, verification link, login link, private jwk, private cert, private certificate, certificate key,
      cert key, service account json, kubeconfig, vapid private, xprv, connection uri, sas url, presigned url, signed url, license code,
      secret code, client assertion, wallet seed, wallet mnemonic, totp seed, otp seed, api signature, basic auth, gpg private, pgp private,
      two factor key]
    heads: [credential, cred, nonce, dsn]
  - what: a secret or token
    tag: pii credential
    ends: [auth]
    unless: [charge, card, health, work]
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
    alone: [access, refresh, answer, sid]
    in: [signin]
  - what: a password
    tag: pii credential
    alone: [hash]
    of: [person]
  - what: a salted hash
    tag: pii credential
    ends: [hash, encrypted, verifier]
    in: [salt]
    outside: [password]
    unless: [thing, food]
  - what: a secret or token
    tag: pii credential
    alone: [key, seed, code]
    in: [key_store]
    unless: [lookup]
    reference: true
  - what: a PIN or one-time code
    tag: pii credential
    holds: [number]
    alone: [confirmation code]
    in: [contact_point]
  - what: a session's identifier
    tag: pii credential
    heads: [session id, sess id, session cookie, session uuid, phpsessid, jsessionid]
    outside: [analytics, sitting]
  - what: a session's identifier
    tag: pii credential
    alone: [id, sid, sess]
    of: [session]
    outside: [analytics]

  - what: a card number
    tag: pii payment_card
    holds: [number]
    words: [card number, cc number, ccn, card pan, primary account number, card digit, card last, cc last, cvv, cvc, ccv,
      card security code, card verification value, card code, track data, magstripe, card token, card fingerprint, card bin, cvn, cvd,
      card first, card isin, card iin, masked pan, masked card, card mask, card suffix, dpan, fpan, cryptogram, cavv]
    heads: [credit card, debit card, payment card, last four, first six, last digit, first digit]
    outside: [other_card]
  - what: a card number
    tag: pii payment_card
    holds: [number]
    heads: [pan, bin, security code, csc, cid, fingerprint, masked number, number masked]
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
    words: [iban, bban, bank account number, routing number, routing code, aba number, transit number, sort code, bsb, clabe, bankleitzahl,
      blz, upi id, upi address, pix key, chave pix, micr, society roll number, bank roll number, routing transit, agencia account,
      account corrente, account bancaria, account bancaire, code guichet, cbu, bankgiro, plusgiro, counterparty account,
      beneficiary account, payee account, payer account, debtor account, creditor account]
    heads: [bank account, vpa, rib]
    unless: [ledger]
  # The number that a firm gives a customer's account is at no bank.
  - &account_number
    what: a bank account
    tag: pii financial payment_card
    holds: [number]
    words: [account number]
    unless: [ledger, buyer, firm, deal]
    outside: [ledger]
    vague: true
  - {<<: *account_number, in: [bank, card, funds], unless: [ledger], outside: []}
  - {<<: *account_number, what: the number of someone's account, tag: pii financial, of: [buyer, firm, deal], unless: [ledger]}
  - what: a bank account
    tag: pii financial payment_card
    alone: [account, number, roll number, routing, aba]
    in: [bank]
    unless: [deal, thing]
    reference: true

  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    words: [
      # Anywhere.
      national id, national identity, national identification, national number, national code, national register number, government id,
      govt id, gov id, citizen id, citizenship number, identity card, identity document, id card,
      id document, personal id number, personal identification number, personal identity code, personal number, personal code, civil id, resident id,
      residence permit, work permit, visa number, alien number, immigration number, passport, passport id, driver license, driving license,
      driver license id, dl number, voter id, voter number, birth certificate, tax id, tax number, tax identification, tax reference,
      tax file number, tax registration, taxpayer id, taxpayer number, fiscal code, fiscal number, vat id, vat number, vat reg,
      vat registration, tax vat, social insurance number, social security number, social security id, military id, travel document, legal id, fiscal id,
      driving permit, voter registration, voter card, election card, birth registration, national registration, id proof, kyc number,
      employer identification number, taxpayer identification, social security card, national insurance id,
      # The United States, Canada, Britain, Ireland, Australia and New Zealand.
      ssn, ss number, itin, ein, fein, npi, dea number, uscis, national insurance number, nino, ni number, utr, pps number, ppsn, tfn, ird number,
      paye reference, paye number, teacher reference number, trn, unique pupil number, unique learner number, uln, husid, hesa id, edipi,
      ptin, efin, ip pin, sevis, known traveler number, known traveller number, redress number, state student id, sasid, brp number,
      biometric residence, green card, hgv license,
      # Continental Europe.
      steuer id, steuernummer, steueridentifikationsnummer, ust id, ustid, sozialversicherungsnummer, sv number, personalausweis, ausweis,
      reisepass, ahv, avs number, nir, securite sociale, number secu, number fiscal, passeport, niss, rijksregisternummer, bsn,
      burgerservicenummer, sofinummer, paspoort, dni, nie, nif, nss, seguridad social, pasaporte, code fiscale, partita iva, passaporto,
      pesel, personnummer, fodselsnummer, cpr number, henkilotunnus, hetu, kennitala, rodne cislo, cnp, oib, jmbg, egn, amka, isikukood,
      tckn, snils, siret, dowodu, dowod, identita, card identite, identidad,
      # Latin America, India and the rest of Asia.
      cpf, cnpj, cnh, pasep, titulo eleitor, passaporte, curp, cuit, cuil, cedula, aadhaar, aadhar, adhaar, pan card, pan number, gstin,
      uan, nric, cnic, hkid, emirates id, ration card, epic number, esic number, pf number, pran, nrega, job card, card trabalho,
      carteira trabalho, carteira of trabalho, titulo of eleitor, tit eleitor, certidao, certidao birth, nis, provident fund number, identidade,
      registro geral, iqama, bvn, resident registration number, mykad, kra pin, nik number, ktp, npwp, tc kimlik, teudat zehut,
      ckyc, tan number, gst number]
  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    words: [identification number, id number, identity number]
    unless: [thing, area]
    vague: true
  # As a number in a record of pay, a scheme's name is what was paid into it.
  - what: a national or tax identifier
    tag: pii government_id
    words: [social security, social insurance, national insurance, provident fund]
  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    words: [social security, social insurance, national insurance]
    outside: [pay, terms, ledger]
  - what: a national or tax identifier
    tag: pii government_id
    holds: [number]
    heads: [sin, tin, pan, rg, pis, ctps, rut, rfc, nip, cpr, afm, pps, nid, nin, cif, license number, state id number, document number,
      document key, nic, social number, nit, ruc, abn, nuit, ic number]
    of: [person, party, reachable]
  - what: a national or tax identifier
    tag: pii government_id
    alone: [sin, tin, pan, rg, rut, nip, cpr]
  - what: a number that the state gives a person
    tag: pii government_id
    alone: [state id, upn, ssid]
    of: [person]
    in: [study]
    reference: true
  - what: a national or tax identifier
    tag: pii government_id
    heads: [ss, sus, cns, ine]
    of: [person]
  - what: a number that the state gives a person
    tag: pii government_id
    alone: [file number, registration number]
    of: [person]
    in: [dossier]
    reference: true
  - what: a VAT number
    tag: pii government_id
    alone: [vat]
    of: [person, firm]
  - what: the number of an identity document
    tag: pii government_id
    alone: [identification, document number, document key, id value, license, permit number]
    in: [person, identity]
    outside: [machine]
    unless: [thing, firm]
  - what: a health insurance number
    tag: pii government_id health
    holds: [number]
    words: [nhs number, nhs id, chi number, medicaid id, medicaid number, medicare id, medicare number, health card, health number, hicn,
      icn, mbi, nhi, ohip, ehic, abha, krankenversichertennummer, versichertennummer, kvnr, tessera sanitaria, card sus, card vitale]
  - what: a number from the justice system
    tag: pii government_id
    unless: [premises]
    holds: [number]
    words: [prisoner number, prison number, inmate number, offender number, nomis id, nomis number, pnc, cro number, crn, fbi number,
      dbs number]
  - what: a number that the state gives a person
    tag: pii government_id
    holds: [number]
    heads: [taxpayer reference, citizen number, resident number, veteran number, veteran file number, claimant number, claimant reference,
      beneficiary number, pensioner number, pension number, benefit number, defendant number, detainee number, teacher number,
      affiliation number, uin]
    reference: true
  - what: a vehicle's registration
    tag: pii online_identifier
    words: [license plate, number plate, plate number, registration plate, vehicle registration, vrm, kennzeichen, kenteken,
      immatriculation, car plate, vehicle plate, car registration, chassis number, vehicle reg, car reg, vehicle identification number]
    heads: [vin, placa, targa]

  # Longer terms that hide the shorter ones inside them.
  - what: not personal
    tag: public
    holds: [number, time, flag, enum]
    words: [page token, next token, sync token, continuation token, pagination token, design token, input token, output token, prompt token,
      completion token, token used, token symbol, token address, idempotency token, public key, zip file, mobile app, mobile web,
      credit note, release note, race condition, health check, system health, group by, order by, sort by, replaced by, superseded by,
      due by, redeem by, use by, powered by, blocked by, last login, first login, last logon, min age, max age, minimum age, maximum age,
      cache age, account age, age day, age in day, age hour, net income, operating income, interest income, wall street, rate card,
      reason code, response code, message code, message number, message hash, content hash, answer code, subject code, body type, car body,
      wide body, phone code, dial code, calling code, phone prefix, token bucket, secret manager, passwordless, token endpoint, smtp auth,
      duns number, company linked in, company linkedin, company twitter, company facebook, item tax id, rate card code, stop token,
      token standard, token supply, token holder, token contract, contract address, smtp address, cached token, reasoning token]
